"""A Django test runner that reports each test to cbc. It extends whichever runner the project has chosen."""

import os

from cbc_report import take_request
from cbc_unittest import runner_for
from django.conf import settings
from django.core.management import call_command
from django.test.utils import get_runner


def collect_static_files():
    """With a manifest, no page renders before this. Another tree's would lack the files that this one adds."""
    from django.apps import apps

    if not apps.is_installed("django.contrib.staticfiles") or not settings.STATIC_ROOT:
        return
    from django.contrib.staticfiles.storage import ManifestStaticFilesStorage, staticfiles_storage

    is_ours = os.path.realpath(settings.STATIC_ROOT).startswith(os.path.join(os.environ["CBC_DJANGO_ROOT"], ""))
    if is_ours and isinstance(staticfiles_storage, ManifestStaticFilesStorage):
        # No test reads WhiteNoise's compressed copies, which take most of the time.
        staticfiles_storage.compress_files = lambda *_: ()
        try:
            call_command("collectstatic", interactive=False, verbosity=0)
        except Exception as error:
            print("collectstatic failed: {}".format(error))


class Runner(get_runner(settings, os.environ.get("CBC_DJANGO_RUNNER"))):
    def __init__(self, **options):
        # Parallel workers would report to Django alone.
        super().__init__(**dict(options, parallel=1, interactive=False))
        self.cbc_request = take_request()

    def setup_test_environment(self, **options):
        super().setup_test_environment(**options)
        collect_static_files()

    def run_suite(self, suite, **options):
        if self.cbc_request:
            self.test_runner = runner_for(self.cbc_request)
            self.get_resultclass = lambda: None
        return super().run_suite(suite, **options)
