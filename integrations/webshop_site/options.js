// As in WebShop, choosing the value of an option goes to the address that has it chosen.
for (const radio of document.querySelectorAll("input[data-url]")) {
  radio.addEventListener("click", () => location.assign(radio.dataset.url));
}
