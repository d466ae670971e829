/** A small Django site, whose pages need collected static files. */
export const KENNEL = {
  ".gitignore": "__pycache__\n.venv\ncollected\n",
  "requirements.txt": "Django==5.1.15\nhumanize==4.11.0\n",
  "manage.py": `import os, sys
from django.core.management import execute_from_command_line

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
execute_from_command_line(sys.argv)
`,
  "settings.py": `import os

SECRET_KEY = "x"
INSTALLED_APPS = ["django.contrib.staticfiles", "dogs"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
ROOT_URLCONF = "dogs.views"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
STATIC_URL = "/static/"
STATIC_ROOT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "collected")
STORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.ManifestStaticFilesStorage"}}
`,
  "dogs/__init__.py": "",
  "dogs/models.py": `import humanize
from django.db import models


class Dog(models.Model):
    name = models.CharField(max_length=20)

    def title(self):
        return humanize.natural_list(self.name.split())

    def is_named(self):
        return self.name != ""
`,
  "dogs/migrations/__init__.py": "",
  "dogs/migrations/0001_initial.py": `from django.db import migrations, models


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            "Dog",
            [
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=20)),
            ],
        )
    ]
`,
  "dogs/views.py": `from django.shortcuts import render
from django.urls import path

from dogs.models import Dog

urlpatterns = [path("", lambda request: render(request, "list.html", {"dogs": Dog.objects.all()}))]
`,
  "dogs/static/site.css": "body { margin: 0 }\n",
  "dogs/templates/list.html":
    '{% load static %}<link href="{% static "site.css" %}">{% for dog in dogs %}{{ dog.title }}{% endfor %}\n',
  "dogs/templates/about.html": "<p>About</p>\n",
  "dogs/templates/long_broken.html": "{% endif %}\n",
  "dogs/tests.py": `from django.test import TestCase

from dogs.models import Dog


class Listing(TestCase):
    def test_names_each_dog(self):
        Dog.objects.create(name="Rex Fido")
        self.assertContains(self.client.get("/"), "Rex and Fido")
`,
};
