site_name: afield
site_description: Does your agent still work somewhere it has never been?
site_dir: build/site

theme:
  name: material
  font: false  # The site loads nothing from other hosts.
  features: [content.code.copy, navigation.sections, navigation.footer, search.highlight]

markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc: { permalink: true }

validation:
  anchors: warn
  omitted_files: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/source]  # `make docs` copies the package there, under its own name.
          options:
            docstring_style: google
            docstring_options: { warn_missing_types: false, returns_multiple_items: false }
            filters: ["!^_", "!^model_config$"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Start: index.md
  - Tutorial: tutorial.md
  - How to:
      - Evaluate your own agent: how-to-evaluate.md
      - Test a language model: how-to-language-model.md
      - Run a real benchmark: how-to-benchmarks.md
      - Train the built-in learner: learner.md
      - Train with reinforcement learning: how-to-train.md
      - Add a kind of site: content-web.md
      - Add objects, rooms, chores and verbs: content-household.md
      - Add an office application: content-office.md
      - Add a world: worlds.md
  - Glossary: glossary.md
  - Worlds:
      - Household: household.md
      - Navigation: navigation.md
      - Web: web.md
      - Office: office.md
      - The office's screen: office-screen.md
      - Office tasks: office-tasks.md
      - Screenshots and browsers: browsers.md
      - ALFWorld: alfworld.md
      - WebShop: webshop.md
      - VirtualHome: virtualhome.md
      - WorkBench: workbench.md
      - PDDL and the planner: planner.md
  - Reference:
      - Environments: environments.md
      - Scenarios: scenarios.md
      - Difficulty: difficulty.md
      - Agents and runs: agents.md
      - Language models: language-models.md
      - Code as action: code.md
      - Memory: memory.md
      - Skills: skills.md
      - The coordinator: coordinator.md
      - The optimiser: optimiser.md
      - Evaluation: evaluation.md
      - The suite: suite.md
      - Curricula: curricula.md
      - Training data: training-data.md
      - Why an episode was lost: causes.md
      - Debugging: debugger.md
      - Other tools: integrations.md
      - The JSON API: server.md
      - Command line: cli.md
      - Python API: api.md
      - Results and performance: performance.md
      - Architecture: architecture.md
