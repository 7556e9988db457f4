"""The two kinds of failure that are nobody's wrong answer."""


class UserError(Exception):
    """A wrong path, setting or file. The message is one line that names the cause."""


class GraderFault(Exception):
    """The grader could not reach a verdict. It must never read as the student's zero."""
