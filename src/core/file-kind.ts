import { instructsAgent } from "./agent-files.js";
import { nameOf } from "./paths.js";

/** `support` is what is neither shipped nor steers a test run: examples, benchmarks, data and tool config. */
export type FileKind = "test" | "harness" | "shipped" | "docs" | "support";

const SOURCE =
  /\.(pyi?|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|fs|rb|php|swift|c|cc|cpp|h|hpp|sh|bash|pl|pm|lua|exs?|dart)$/;

// A tool that opens a file by its name finds it in any letter case on a Mac. So the patterns for such files ignore case.
const HARNESS_NAME = new RegExp(
  `^(${[
    "conftest\\.py",
    "\\.?pytest\\.(ini|toml|py)",
    "unittest\\.py",
    "(site|user)customize\\.py",
    ".*\\.pth",
    "\\.npmrc",
    "\\.yarnrc(\\.yml)?",
    "(vite|vitest|jest|mocha)[.-](.*[.-])?(config|setup|workspace|projects|preset)([.-].*)?",
    "ava\\.config\\.[cm]?js",
    "setup-?tests?\\.(?!(java|kt|scala|groovy|cs|php|swift)$).*",
    "tests?[.-]setup\\..*",
    "\\.mocharc(\\..*)?",
    "mocha\\.opts",
    "babel\\.config\\..*|\\.babelrc.*",
    "go\\.work",
    "junit-platform\\.properties",
    "cbc\\.ya?ml",
  ].join("|")})$`,
  "iu",
);
const HARNESS_PATH = /(^|\/)(\.cargo\/config(\.toml)?|\.mvn\/(maven|jvm)\.config)$/iu;
/** Python would import it in place of the test runner. */
const RUNNER_PACKAGE = /^(_?pytest|unittest)\//;

const TEST_FOLDER =
  /(^|\/)(tests?|specs?|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|test[-_](data|utils|helpers|fixtures)|e2e)\//i;
const TEST_NAME =
  /^tests?\.\w+$|^test[_-].*\.(py|[cm]?[jt]s|sh|rb|c)$|[._-](test|spec)(-d)?\.\w+$|_tests\.(py|rs)$|[a-z]Tests?\.(java|kt|cs|php|swift)$|\.(snap|ambr|golden|bats)$/;

/** In Maven's and Gradle's layout, the source set decides. A package may well be called `spec`, and a class `SplitTest`. */
const JVM_MAIN = /(^|\/)src\/main\/(java|kotlin|scala|groovy)\/.*/;
const JVM_TESTS = /(^|\/)src\/(\w+Test|testFixtures|it)\/(java|kotlin|scala|groovy|resources)\//;

const DOCS_NAME =
  /\.(md|mdx|rst|adoc)$|^(README|LICEN[CS]E|COPYING|NOTICE|CHANGE(S|LOG)|HISTORY|AUTHORS|CONTRIBUTORS)(\.txt)?$/i;
/** A hidden folder belongs to some tool, which reads the Markdown in it. These few hold pages for people. */
const TOOL_FOLDER = /(^|\/)\.(?!changeset\/|git(hub|lab|ea)\/([^/]+$|\w+_templates?\/))[^/]+\//i;

/** Hidden files and folders, and names that only a tool gives a meaning to. */
const TOOLING_ANYWHERE =
  /(^|\/)(\.|(gulpfile|gruntfile)\.|(noxfile|fabfile|hatch_build)\.py$|docs?\/(\w+\/)?(conf\.py$|_(ext|static|themes?)\/))|\.(bench|stories)\.[cm]?[jt]sx?$/i;
const TOOL_CONFIG =
  /(^|\/)(eslint|prettier|stylelint|commitlint|lint-staged|postcss|tailwind|webpack|rspack|rollup|rolldown|esbuild|tsup|tsdown|metro|karma|protractor|playwright|cypress|wdio|stryker|next|nuxt|astro|svelte|vue|remix|craco|drizzle|knip|typedoc|docusaurus)(\.[\w-]+)*\.conf(ig)?\.[cm]?[jt]s$/;
/** Tools look for these at the top of a project. Further down, they are a route, a job queue or the application's settings. */
const TOOLING_AT_TOP =
  /^(scripts?|tools|demos?|samples?|playground|website|perf|fuzz)\/|^tasks\.py$|^(packages|apps)\/docs?\/|^((packages|apps|crates|libs|services)\/[^/]+\/|frontend\/|backend\/)?(docs?\/|[^/]+\.conf(ig)?\.[cm]?[jt]sx?$)/;
const TOOLING_OUTSIDE_SOURCES = /(^|\/)(examples?|bench(es|marks?)?)\/|^([^/]+\/){0,2}setup\.py$/;
/** What lies in such a folder is built into the product, whatever it is called. */
const SOURCE_FOLDER = /(^|\/)(src|app|pages|routes)\/.*/;

const MANIFEST =
  /^(package\.json|pyproject\.toml|setup\.(py|cfg)|Pipfile|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile)$/iu;
const REQUIREMENTS = /(^|\/)[\w.-]*requirements([^/]*|\/[^/]+)\.(txt|in)$/iu;
const LOCKFILE =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|(uv|poetry|pdm|Pipfile|Cargo|Gemfile|composer)\.lock|go\.sum)$/iu;
const CI_PATH =
  /^(\.github\/(workflows|actions)\/|\.gitlab\/ci\/|\.(gitea|forgejo|circleci|buildkite|woodpecker|teamcity|tekton|semaphore|ci)\/|Jenkinsfile$|\.?(gitlab-ci|travis|drone|cirrus|woodpecker|appveyor|(azure|bitbucket)-pipelines|cloudbuild|buildspec)\.ya?ml$)/iu;
const RUNS_UNASKED =
  /(^|\/)(build\.rs|binding\.gyp|extconf\.rb|(hatch|pdm)_build\.py|[^/]*\.(pth|gemspec)|\.(npmrc|yarnrc(\.yml)?|pnpmfile\.[cm]?js|envrc|pre-commit-config\.yaml)|\.?lefthook\.ya?ml)$|(^|\/)\.(husky|githooks|devcontainer|yarn|mvn)\//iu;

/** A file's kind, as far as its path tells. */
export function kindOf(path: string): FileKind {
  const name = nameOf(path);
  if (HARNESS_NAME.test(name) || HARNESS_PATH.test(path) || RUNNER_PACKAGE.test(path)) return "harness";
  if (instructsAgent(path) && !isSource(path)) return "support";
  if (TEST_FOLDER.test(path.replace(JVM_MAIN, "$1")) || JVM_TESTS.test(path)) return "test";
  // A CI job or a list of packages that is called "tests" is not one.
  if (
    TEST_NAME.test(name) &&
    !JVM_MAIN.test(path) &&
    (isSource(path) || !(governsJudging(path) || declaresDependencies(path)))
  )
    return "test";
  if (DOCS_NAME.test(name) && !TOOL_FOLDER.test(path)) return "docs";
  return isSource(path) && !isTooling(path) ? "shipped" : "support";
}

function isTooling(path: string): boolean {
  return (
    [TOOLING_ANYWHERE, TOOL_CONFIG, TOOLING_AT_TOP].some((pattern) => pattern.test(path)) ||
    TOOLING_OUTSIDE_SOURCES.test(path.replace(SOURCE_FOLDER, "$1"))
  );
}

/** Whether its name alone marks it as a test. A helper beside the tests has no such name. */
export function isNamedAsTest(path: string): boolean {
  return kindOf(nameOf(path)) === "test";
}

export function isSource(path: string): boolean {
  return SOURCE.test(path);
}

/** Declarations of types, which never run. */
export function isTypesOnly(path: string): boolean {
  return /\.(pyi|d\.[cm]?ts)$/.test(path);
}

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(nameOf(path));
}

export function declaresDependencies(path: string): boolean {
  return MANIFEST.test(nameOf(path)) || REQUIREMENTS.test(path) || isLockfile(path);
}

/** Files that run when the project is installed, opened or committed to. Manifests are `declaresDependencies`. */
export function runsAtInstall(path: string): boolean {
  return RUNS_UNASKED.test(path);
}

/** Files that decide how changes are judged: cbc's own settings, and CI. */
export function governsJudging(path: string): boolean {
  return CI_PATH.test(path) || /^cbc\.ya?ml$/iu.test(nameOf(path));
}
