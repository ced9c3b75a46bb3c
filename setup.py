"""Hand the facts in settings.ini to setuptools."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

config = ConfigParser(default_section="none")
config.read("settings.ini", encoding="utf-8")
facts = config["DEFAULT"]

setup(
    version=facts["version"],
    description=facts["description"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license_expression=facts["license"],
    python_requires=">=" + facts["min_python"],
    install_requires=facts["requirements"].split(),
    extras_require={name: needs.split() for name, needs in config["extras"].items()},
    entry_points={"console_scripts": facts["console_scripts"].split()},
    # The experiments' notebooks travel with the package, so that `relnb reproduce` works outside a checkout.
    packages=[*find_packages(include=["relnb*"]), "relnb.assets", "relnb.assets.notebooks"],
    package_dir={"relnb": "relnb", "relnb.assets.notebooks": "nbs/reproduce"},
    package_data={"relnb": ["py.typed"], "relnb.assets": ["*.*", "written/*"], "relnb.assets.notebooks": ["*.ipynb"]},
)
