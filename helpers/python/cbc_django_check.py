"""Prints what Django finds wrong with a project, as a linter would: system checks, missing migrations and templates.

It runs manage.py, which chooses the settings, with these checks in place of its command. It needs no database.
"""

import inspect
import os
import runpy
import sys

import django
from django.core import checks, management

ROOT = os.path.join(os.getcwd(), "")
NOT_TEMPLATES = (".py", ".pyc", ".md", ".orig")
# A file of another kind among the templates may be served as it is, or filled in by another engine.
SURE_TEMPLATES = (".html", ".htm", ".txt", ".xml")


def is_ours(path):
    return str(path).startswith(ROOT) and "site-packages" not in str(path)


def place_of(thing):
    owner = getattr(thing, "model", thing) if not inspect.isclass(thing) else thing
    try:
        path, line = inspect.getsourcefile(owner), inspect.getsourcelines(owner)[1]
    except (OSError, TypeError):
        return "manage.py", 1
    return (path, max(line, 1)) if is_ours(path) else ("manage.py", 1)


def system_checks():
    for found in checks.run_checks():
        if found.level >= checks.WARNING and not found.is_silenced():
            severity = "error" if found.is_serious() else "warning"
            yield place_of(found.obj), "{}: {}".format(severity, str(found).splitlines()[0])


def missing_migrations():
    from django.apps import apps
    from django.db.migrations.autodetector import MigrationAutodetector
    from django.db.migrations.loader import MigrationLoader
    from django.db.migrations.state import ProjectState

    loader = MigrationLoader(None, ignore_no_migrations=True)
    own = {app.label: app for app in apps.get_app_configs() if is_ours(app.path)}
    conflicts = loader.detect_conflicts()
    for label, names in conflicts.items():
        message = "error: the migrations {} of {} conflict; run `manage.py makemigrations --merge`"
        yield place_of(None), message.format(" and ".join(sorted(names)), label)
    detector = MigrationAutodetector(loader.project_state(), ProjectState.from_apps(apps))
    for label, migrations in ({} if conflicts else detector.changes(graph=loader.graph)).items():
        for operation in [one for migration in migrations for one in migration.operations] if label in own else []:
            model = own[label].models.get(getattr(operation, "model_name", getattr(operation, "name", "")).lower())
            message = "error: no migration has this change: {}; run `manage.py makemigrations`"
            yield place_of(model or own[label].models_module), message.format(operation.describe())


def broken_templates():
    from django.template import engines
    from django.template.backends.django import DjangoTemplates
    from django.template.utils import get_app_template_dirs

    for backend in [one for one in engines.all() if isinstance(one, DjangoTemplates)]:
        folders = {os.path.abspath(one) for one in [*backend.engine.dirs, *get_app_template_dirs("templates")]}
        for folder, _, names in [entry for top in sorted(filter(is_ours, folders)) for entry in os.walk(top)]:
            for path in [os.path.join(folder, name) for name in names if not name.endswith(NOT_TEMPLATES)]:
                yield from faults_of_template(backend.engine, path)


def faults_of_template(engine, path):
    from django.template import TemplateDoesNotExist, TemplateSyntaxError
    from django.template.loader_tags import ExtendsNode, IncludeNode

    try:
        with open(path, encoding=engine.file_charset) as file:
            nodes = engine.from_string(file.read()).nodelist
    except UnicodeDecodeError:
        return
    except TemplateSyntaxError as error:
        line = getattr(getattr(error, "token", None), "lineno", None) or 1
        severity = "error" if path.endswith(SURE_TEMPLATES) else "warning"
        yield (path, line), "{}: the template does not compile: {}".format(severity, str(error).splitlines()[0])
        return
    named = [(node, node.parent_name) for node in nodes.get_nodes_by_type(ExtendsNode)]
    for node, name in named + [(node, node.template) for node in nodes.get_nodes_by_type(IncludeNode)]:
        try:
            if isinstance(name.var, str) and not name.filters and not name.var.startswith("."):
                engine.find_template(str(name.var))
        except TemplateDoesNotExist:
            yield (path, node.token.lineno), "error: there is no template {}".format(name.var)
        except TemplateSyntaxError:
            continue  # It is reported in its own file.


def check(*_):
    django.setup()
    for find in (system_checks, missing_migrations, broken_templates):
        for (path, line), message in find():
            print("{}:{}: {}".format(os.path.relpath(path), line, message))


management.execute_from_command_line = check
sys.argv = ["manage.py", "check"]
sys.path[0] = os.getcwd()
runpy.run_path("manage.py", run_name="__main__")
