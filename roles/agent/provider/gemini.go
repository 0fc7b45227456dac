package provider

import (
	"cmp"
	"os"
	"path/filepath"
)

// GeminiHome returns Gemini CLI's own folder.
func GeminiHome() string {
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), os.Getenv("HOME")), ".gemini")
}

// Gemini returns what Gemini CLI needs.
func Gemini(Request) Access {
	b := newBuilder()
	b.setDefaults(readDotEnv(GeminiHome() + "/.env"))
	b.setDefaults(readDotEnv(inHome(".env")))
	var settings struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	for _, file := range []string{GeminiHome() + "/settings.json", "/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json"} {
		decodeJSON(readSettings(file), &settings)
	}
	b.service(services["google"])
	b.service(service{"GOOGLE_CLOUD_ACCESS_TOKEN", "cloudcode-pa.googleapis.com oauth2.googleapis.com www.googleapis.com", "CODE_ASSIST_ENDPOINT"})
	b.pass("GEMINI_MODEL GEMINI_API_KEY_AUTH_MECHANISM GEMINI_CLI_CUSTOM_HEADERS GOOGLE_GENAI_* GOOGLE_CLOUD_PROJECT* GOOGLE_CLOUD_LOCATION")
	switch auth := settings.Security.Auth.SelectedType; {
	case auth == "vertex-ai", auth == "compute-default-credentials", auth == "" && b.isOn("GOOGLE_GENAI_USE_VERTEXAI"):
		b.vertex()
	case auth == "gemini-api-key" && b.env["GEMINI_API_KEY"] == "", b.isOn("GEMINI_FORCE_ENCRYPTED_FILE_STORAGE"):
		b.keychain()
	}
	b.forwardHomeEnv()
	return b.result()
}
