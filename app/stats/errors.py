"""Errors that are meant for the user to read."""


class Refusal(Exception):
    """Something that was asked cannot be done, and why.

    The English template is kept apart from its values so that it can be shown in the reader's language.
    `code` is stable, for programs.
    """

    status = 400

    def __init__(self, code: str, template: str, /, **values: object) -> None:
        super().__init__(code, template)
        self.code = code
        self.template = template
        self.values = values

    def __str__(self) -> str:
        return self.template.format(**self.values)


class BadInput(Refusal, ValueError):
    """The input is wrong in itself."""

    status = 422
