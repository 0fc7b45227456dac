package provider

import (
	"cmp"
	"strings"

	"centaur/workspace/glob"
)

const bedrockToken = "AWS_BEARER_TOKEN_BEDROCK"

// bedrock opens Amazon Bedrock in the person's regions and in some more. The person's AWS credentials
// are opened only if there is no token that is good for Bedrock alone.
func (b *builder) bedrock(regions ...string) {
	config := cmp.Or(b.env["AWS_CONFIG_FILE"], inHome(".aws/config"))
	regions = append(regions, "us-east-1", b.env["AWS_REGION"], b.env["AWS_DEFAULT_REGION"], b.env["ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION"])
	for line := range strings.Lines(readSettings(config)) {
		name, value, _ := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if name == "region" || name == "sso_region" {
			regions = append(regions, strings.TrimSpace(value))
		}
	}
	b.pass(bedrockToken)
	b.baseURLs("AWS_ENDPOINT_URL_BEDROCK AWS_ENDPOINT_URL_BEDROCK_RUNTIME")
	b.read(config)
	b.regional("bedrock.REGION.amazonaws.com bedrock-runtime.REGION.amazonaws.com bedrock-mantle.REGION.api.aws", regions)
	if b.env[bedrockToken] != "" {
		return
	}
	b.pass("AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN")
	b.passFiles("AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE")
	b.regional("sts.amazonaws.com sts.REGION.amazonaws.com oidc.REGION.amazonaws.com portal.sso.REGION.amazonaws.com", regions)
	b.read(inHome(".aws/credentials"))
	b.write(inHome(".aws/sso/cache"))
}

// vertex opens Google's Vertex AI in the person's regions and in some more.
func (b *builder) vertex(regions ...string) {
	regions = append(regions, "us-central1", "us-east5")
	for name, value := range b.env {
		if glob.AnyName([]string{"CLOUD_ML_REGION", "VERTEX_REGION_*", "GOOGLE_CLOUD_LOCATION", "*VERTEX_LOCATION"}, name) {
			regions = append(regions, value)
		}
	}
	b.regional("aiplatform.googleapis.com aiplatform.us.rep.googleapis.com aiplatform.eu.rep.googleapis.com REGION-aiplatform.googleapis.com", regions)
	b.baseURLs("GOOGLE_VERTEX_BASE_URL")
	b.hosts("oauth2.googleapis.com sts.googleapis.com iamcredentials.googleapis.com")
	b.passFiles("GOOGLE_APPLICATION_CREDENTIALS")
	b.read(cmp.Or(b.env["CLOUDSDK_CONFIG"], inHome(".config/gcloud")) + "/application_default_credentials.json")
}

// regional opens hosts, given as words, with each region in place of REGION.
func (b *builder) regional(hosts string, regions []string) {
	for _, region := range regions {
		if region != "" {
			b.hosts(strings.ReplaceAll(hosts, "REGION", region))
		}
	}
}
