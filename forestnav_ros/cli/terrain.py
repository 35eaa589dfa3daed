from typer import Typer

app = Typer(no_args_is_help=True, help="Learn terrain by feel, and name what was learned.")
