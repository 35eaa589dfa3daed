"""Failures that a user can fix. Drivers show their message, never their traceback."""


class ForestnavError(Exception):
    """Base of every failure whose message is written for the user."""

    exit_status = 1


class InputError(ForestnavError):
    """A recording, picture, data set or output folder cannot be used."""


class FrameError(InputError):
    """One image cannot be decoded; the next one may be fine."""


class RouteError(InputError):
    """A route cannot be read, or cannot be followed as it is."""


class ModelError(ForestnavError):
    """A model file is missing, damaged or made for another job."""


class SettingsError(ForestnavError):
    """A parameter or the robot profile is misspelled or out of range."""


class DeviceError(ForestnavError):
    """A camera or an LED ring does not answer."""


class NoOpenGLError(ForestnavError):
    """The simulator's camera cannot draw."""

    exit_status = 69  # EX_UNAVAILABLE
