"""Templates, with everything that is put into them escaped."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_environment = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def render(template: str, **values: object) -> Markup:
    return Markup(_environment.get_template(template).render(**values))


@cache
def stylesheet() -> Markup:
    return Markup((files(__package__) / "templates" / "views.css").read_text(encoding="utf-8"))
