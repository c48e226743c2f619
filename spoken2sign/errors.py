class InputError(Exception):
    """Bad input. The message names the file, the cause and the remedy."""
