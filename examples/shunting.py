"""A text-only world: reorder a train's wagons with the help of two dead-end sidings."""

import afield

WAGONS = {
    "train": ["coal", "milk", "mail", "salt", "wool", "sand"],
    "validation": ["coal", "milk", "mail", "iron", "rice", "fish"],
    "domain": ["lion", "clown", "tent", "zebra", "band", "pony"],
}


class Yard(afield.Scenario):
    world: str = "shunting"
    arriving: list[str]
    wanted: list[str]


class YardWorld(afield.TextWorld):
    scenario_type = Yard

    def start(self, scenario):
        return {"main": list(scenario.arriving), "north": [], "south": []}

    def describe(self, scenario, tracks):
        lines = [f"On {name}: {', '.join(wagons) or 'nothing'}." for name, wagons in tracks.items()]
        return " ".join(lines) + " Only the last wagon of a track can move."

    def commands(self, scenario, tracks):
        occupied = [name for name in tracks if tracks[name]]
        return [f"shunt {source} to {target}" for source in occupied for target in tracks if target != source]

    def step(self, scenario, tracks, command):
        _, source, _, target = command.split()
        tracks[target].append(tracks[source].pop())
        return afield.Outcome(tracks, won=tracks["main"] == scenario.wanted)


class YardGenerator(afield.Generator):
    splits = tuple(WAGONS)

    def make(self, rng, tags):
        arriving = rng.sample(WAGONS[self.split], 4)
        wanted = rng.sample(arriving, 4)
        if wanted == arriving:
            raise afield.InputError("the train is already in order")
        instruction = f"arrange the main track as {', '.join(wanted)}."
        return Yard(instruction=instruction, max_steps=30, tags=tags, arriving=arriving, wanted=wanted)


afield.register("shunting", world=YardWorld, generator=YardGenerator, expert=afield.breadth_first)
