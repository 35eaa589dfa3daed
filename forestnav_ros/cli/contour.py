from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from forestnav_ros.cli import options as o

app = Typer(no_args_is_help=True, help="Evolve and score the agent that keeps off slopes, drops and water.")
OUT = Path("runs/contour")


@app.command()
def evolve(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write. An evolution in it is taken up.")] = OUT,
    climb: Annotated[float, Option(metavar="DEGREES", help="The steepest slope that the chassis goes up.")] = 15,
    drop: Annotated[float, Option(metavar="DEGREES", help="The steepest that it goes down.")] = 20,
    uphill: Annotated[float, Option(metavar="M", help="Level driving that costs as much as rising a metre.")] = 10,
    downhill: Annotated[float, Option(metavar="M", help="The same, for going down a metre.")] = 0,
    seed: Annotated[int, Option(help="The same seed gives the same agents.")] = 0,
    generations: Annotated[int, Option(min=1, max=100_000, help="In all, rounded up to whole eras.")] = 300,
    era: Annotated[int, Option(help="Generations between migrations, which is when it is saved.")] = 50,
    islands: Annotated[int, Option(help="Populations of each network. Each takes a core, if there is one.")] = 4,
    population: Annotated[int, Option(help="Agents on each island.")] = 32,
    maps: Annotated[int, Option(help="That each agent walks in each generation.")] = 96,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Evolve a convolutional and a dense agent for a chassis, and keep the better."""
    from forestnav_ros.contour.genetics import Plan
    from forestnav_ros.offline import contour_runs

    chassis = {"climb_deg": climb, "drop_deg": drop, "uphill": uphill, "downhill": downhill}
    sizes = {"era": era, "islands": islands, "population": population, "maps": maps}
    plan = Plan.parse({"chassis": chassis, "seed": seed, **sizes}, "the arguments")
    for summary in contour_runs.evolve(plan, generations, out, o.workers(jobs, scheduler)):
        rates = (f"{name} {summary['methods'][name]['success_rate']:.3f}" for name in ("convolutional", "dense"))
        o.log([f"saved; success is {', '.join(rates)}"], f"generation {summary['generations']}")
    _print(summary)
    print(f"Agent: {o.printable((out / contour_runs.MODELS[0]).absolute())}")
    o.print_report(out)


@app.command()
def evaluate(
    out: o.Out,
    seeds: Annotated[str, Option(metavar="A-B", help="A map for each of these seeds, both included.")] = "0-499",
    agent: Annotated[Path | None, Option(metavar="FILE", help="From `evolve`, in place of the shipped one.")] = None,
) -> None:
    """Score an agent on maps that no evolution sees, beside a greedy rule and walking straight."""
    from forestnav_ros.contour.agent import load_agent
    from forestnav_ros.offline import contour_runs

    _print(contour_runs.evaluate(load_agent(agent), o.seeds(seeds), out))
    o.print_report(out)


def _print(summary: dict[str, Any]) -> None:
    names, learned = ("success_rate", "hazard_rate", "energy_ratio"), summary["learned_limits"]
    rows = [
        (method, *("-" if own[name] is None else f"{own[name]:.3f}" for name in names))
        for method, own in summary["methods"].items()
    ]
    o.print_table(("method", *names), rows)
    print(f"Simulated, on {summary['maps']} maps; the straight line is blocked on {summary['straight_blocked']:.0%}.")
    print(f"The {summary['network']} agent takes slopes to {learned['climb_deg']}° up and {learned['drop_deg']}° down.")
