from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from forestnav_ros.cli import options as o

app = Typer(no_args_is_help=True, help="Evolve and score a back that bends to climb steps.")
ChassisFile = Annotated[Path | None, Option(metavar="FILE", help="YAML with your chassis's lengths, mass and motors.")]
Changes = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Sets one figure of the chassis.")]


@app.command()
def evolve(
    out: o.Out,
    chassis: ChassisFile = None,
    changes: Changes = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same controller.")] = 0,
    rounds: Annotated[int, Option(min=1, max=1000, help="In all, with those that --out already holds.")] = 8,
    climbers: Annotated[int, Option(min=1, max=256, help="The size of the population.")] = 6,
    mutations: Annotated[int, Option(min=1, max=1000, help="That each climber tries in a round.")] = 16,
    trials: Annotated[int, Option(min=1, max=1000, help="Steps that a mutation is tried on.")] = 8,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Evolve the back's controller in the simulator. Run it again to go on after an interruption."""
    from forestnav_ros.sim.settings import GET_SIM
    from forestnav_ros.whegs.chassis import Chassis, load_chassis
    from forestnav_ros.whegs.controller import FILE

    body = load_chassis(chassis, o.assignments(changes), Chassis())
    with o.needing("the `sim` extra", GET_SIM):
        from forestnav_ros.sim.whegs.evolve import Plan, evolve

        plan = Plan(chassis=body, seed=seed, climbers=climbers, mutations=mutations, trials=trials)
        champion = evolve(plan, rounds, out, o.workers(jobs, scheduler), lambda line: o.log([line]))
    print(f"Controller: {o.printable(out / FILE)}, with a fitness of {champion.fitness:.2f}")
    o.print_report(out)


@app.command()
def evaluate(
    out: o.Out,
    model: Annotated[Path | None, Option(metavar="FILE", help="A controller in place of the shipped one.")] = None,
    chassis: ChassisFile = None,
    changes: Changes = None,
    seeds: Annotated[str, Option(metavar="A-B", help="A start for each of these seeds, both included.")] = "0-29",
    every: Annotated[int, Option(min=1, max=90, help="Degrees between the fixed angles of the first sweep.")] = 5,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Measure the highest step that a controller clears, against every fixed angle."""
    from forestnav_ros.sim.settings import GET_SIM
    from forestnav_ros.whegs.chassis import load_chassis
    from forestnav_ros.whegs.controller import Controller, load_controller

    evolved = load_controller(model)
    body = load_chassis(chassis, o.assignments(changes), evolved.chassis)
    with o.needing("the `sim` extra", GET_SIM):
        from forestnav_ros.sim.whegs.evaluate import evaluate

        run = evaluate(
            Controller(chassis=body, genes=evolved.genes), o.seeds(seeds), every, out, o.workers(jobs, scheduler)
        )
    rows = ("learned", run["learned_height_m"]), (f"fixed at {run['fixed_angle_deg']}°", run["fixed_height_m"])
    o.print_table(("back", "highest step"), ((name, f"{100 * height:g} cm") for name, height in rows))
    if run["ratio"] is not None:
        print(f"Simulated: the learned back clears steps {run['ratio']:.2f}× as high as the best fixed angle.")
    o.print_report(out)
