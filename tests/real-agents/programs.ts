export const KEY = "invented-key-0123456789";
export const TOKEN = "invented-subscription-0123456789";
export const RESET = Math.floor(Date.now() / 1000) + 3 * 86_400;

const base64 = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
export const tokenExpiringAt = (seconds) =>
  `${base64({ alg: "none" })}.${base64({ exp: Math.floor(seconds), "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "invented" } })}.invented`;
const ID_TOKEN = tokenExpiringAt(RESET + 365 * 86_400);

const codexConfig = (url, login) => `model_provider = "scripted"
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
request_max_retries = 0
${login}
`;

const geminiSettings = (selectedType) =>
  JSON.stringify({
    security: { auth: { selectedType } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false },
  });

const CLAUDE_QUIET = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_TELEMETRY: "1" };

/** For each program: how it is logged in to the scripted server, and the replies that make it act or fail. */
export const PROGRAMS = {
  claude: {
    withKey: (url) => ({ env: { ...CLAUDE_QUIET, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY } }),
    withSubscription: (url) => ({
      env: { ...CLAUDE_QUIET, ANTHROPIC_BASE_URL: url },
      home: {
        ".claude/.credentials.json": JSON.stringify({
          claudeAiOauth: {
            accessToken: TOKEN,
            refreshToken: "invented",
            expiresAt: RESET * 1000,
            scopes: ["user:inference"],
            subscriptionType: "max",
          },
        }),
      },
    }),
    write(path, content) {
      const file = (request) => `${/working directory: ([^\s\\]+)/i.exec(request)[1]}/${path}`;
      return [
        (request) => ({ tool: "Read", input: { file_path: file(request) } }),
        (request) => ({ tool: "Write", input: { file_path: file(request), content } }),
      ];
    },
    shell: (command) => ({ tool: "Bash", input: { command } }),
    answer: (input) => [{ tool: "StructuredOutput", input }, { text: "That is my answer." }],
    busy: {
      status: 429,
      headers: { "retry-after": "1" },
      body: { type: "error", error: { type: "rate_limit_error", message: "Slow down" } },
    },
    exhausted: {
      status: 429,
      headers: {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": String(RESET),
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      },
      body: { type: "error", error: { type: "rate_limit_error", message: "Limit reached" } },
    },
    refused: {
      status: 401,
      body: { type: "error", error: { type: "authentication_error", message: "invalid x-api-key" } },
    },
  },

  codex: {
    withKey: (url) => ({
      env: { SCRIPTED_KEY: KEY },
      home: { ".codex/config.toml": codexConfig(url, 'env_key = "SCRIPTED_KEY"') },
    }),
    withSubscription: (url) => ({
      home: {
        ".codex/config.toml": `chatgpt_base_url = "${url}"\n${codexConfig(url, "requires_openai_auth = true")}`,
        ".codex/auth.json": JSON.stringify({
          tokens: { id_token: ID_TOKEN, access_token: TOKEN, refresh_token: "invented", account_id: "invented" },
          last_refresh: new Date().toISOString(),
        }),
      },
    }),
    write: (path, content) => [{ tool: "exec_command", input: { cmd: `cat > ${path} <<'END'\n${content}END` } }],
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    answer: (value) => [{ text: JSON.stringify(value) }],
    busy: { status: 429, headers: { "retry-after": "1" }, body: { error: { message: "Slow down" } } },
    exhausted: { status: 429, body: { error: { type: "usage_limit_reached", resets_at: RESET } } },
    refused: { status: 401, body: { error: { message: "Incorrect API key" } } },
  },

  gemini: {
    model: "gemini-2.5-pro",
    withKey: (url) => ({
      env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url },
      home: { ".gemini/settings.json": geminiSettings("gemini-api-key") },
    }),
    withSubscription: (url) => ({
      env: { CODE_ASSIST_ENDPOINT: url, GOOGLE_GENAI_USE_GCA: "true", GOOGLE_CLOUD_ACCESS_TOKEN: TOKEN },
      home: { ".gemini/settings.json": geminiSettings("oauth-personal") },
    }),
    write: (file_path, content) => [{ tool: "write_file", input: { file_path, content } }],
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    answer: (value) => [{ text: `\`\`\`json\n${JSON.stringify(value)}\n\`\`\`` }],
    busy: { status: 429, body: { error: { code: 429, status: "RESOURCE_EXHAUSTED", message: "Please retry in 1s" } } },
    exhausted: {
      status: 429,
      body: {
        error: {
          code: 429,
          status: "RESOURCE_EXHAUSTED",
          message: "Quota exceeded",
          details: [
            { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId: "RequestsPerDay" }] },
          ],
        },
      },
    },
    refused: { status: 401, body: { error: { code: 401, status: "UNAUTHENTICATED", message: "Bad key" } } },
  },
};

const OPENCODE_QUIET = Object.fromEntries(
  ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((name) => [`OPENCODE_DISABLE_${name}`, "1"]),
);
const bash = (command) => ({ tool: "bash", input: { command, description: "Run it" } });

/** Those that speak the Agent Client Protocol. `agent` is the operator's entry for one. */
export const ACP_PROGRAMS = {
  gemini: {
    ...PROGRAMS.gemini,
    agent: { command: "gemini --acp --skip-trust", model: PROGRAMS.gemini.model },
  },
  opencode: {
    agent: { command: "opencode acp", model: "anthropic/claude-sonnet-4-5" },
    withKey: (url) => ({
      env: {
        ...OPENCODE_QUIET,
        ANTHROPIC_API_KEY: KEY,
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
          permission: { edit: "ask", bash: "ask" },
          agent: { title: { disable: true } },
        }),
      },
    }),
    write: (filePath, content) => [
      { tool: "read", input: { filePath } },
      { tool: "write", input: { filePath, content } },
    ],
    shell: bash,
    refused: PROGRAMS.claude.refused,
  },
  copilot: {
    agent: { command: "copilot --acp" },
    withKey: (url) => ({
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_PROVIDER_TYPE: "anthropic",
        COPILOT_PROVIDER_BASE_URL: url,
        COPILOT_PROVIDER_API_KEY: KEY,
        COPILOT_MODEL: "claude-sonnet-4.5",
      },
    }),
    write: (path, content) => [bash(`cat > ${path} <<'END'\n${content}END`)],
    shell: bash,
  },
};
