"""`python -m exactshap` is the `exactshap` command."""

from exactshap._cli.main import main

if __name__ == "__main__":
    main(prog_name="exactshap")
