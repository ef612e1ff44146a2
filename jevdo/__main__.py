"""The process behind `jev` and `python -m jevdo`."""

import gc


def main() -> None:
    # Start-up makes many objects that all live until the end; collecting among them, then or at exit, is wasted time.
    gc.set_threshold(100_000)
    from jevdo.cli import main as cli

    try:
        cli.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
