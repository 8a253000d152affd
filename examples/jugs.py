"""A whole text-only world: measure out some water with two jugs."""

import afield

RED_SIZES = {"train": range(10, 40, 2), "validation": range(11, 40, 2), "environment": range(40, 70)}


class Jugs(afield.Scenario):
    world: str = "jugs"
    red: int  # How many litres each jug can hold.
    blue: int
    wanted: int


class JugsWorld(afield.TextWorld):
    scenario_type = Jugs

    def start(self, scenario):
        return {"red": 0, "blue": 0}

    def describe(self, scenario, litres):
        red = f"The red jug holds {litres['red']} of {scenario.red} litres."
        blue = f"The blue jug holds {litres['blue']} of {scenario.blue} litres."
        return f"{red} {blue}"

    def commands(self, scenario, litres):
        return [f"{verb} {jug}" for verb in ("fill", "empty", "pour") for jug in litres]

    def step(self, scenario, litres, command):
        verb, jug = command.split()
        other = "blue" if jug == "red" else "red"
        if verb == "fill":
            litres[jug] = getattr(scenario, jug)
        elif verb == "empty":
            litres[jug] = 0
        else:
            poured = min(litres[jug], getattr(scenario, other) - litres[other])
            litres[jug] -= poured
            litres[other] += poured
        return afield.Outcome(litres, won=scenario.wanted in litres.values())


class JugsGenerator(afield.Generator):
    splits = ("train", "validation", "environment")

    def make(self, rng, tags):
        red = rng.choice(RED_SIZES[self.split])
        blue = rng.randint(2, 9)
        wanted = red - blue * rng.randint(1, (red - 1) // blue)  # What is left after some pours.
        instruction = f"get exactly {wanted} litres into one jug."
        return Jugs(instruction=instruction, max_steps=99, tags=tags, red=red, blue=blue, wanted=wanted)


afield.register("jugs", world=JugsWorld, generator=JugsGenerator)
