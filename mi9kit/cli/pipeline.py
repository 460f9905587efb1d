from mi9kit.cli.options import Commands


def register(commands: Commands) -> None:
    pass
