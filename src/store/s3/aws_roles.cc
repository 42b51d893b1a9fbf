#include "store/s3/aws_roles.h"

#include <aws/core/auth/GeneralHTTPCredentialsProvider.h>
#include <aws/core/auth/SSOCredentialsProvider.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/platform/Environment.h>
#include <aws/sts/STSClient.h>
#include <aws/sts/model/AssumeRoleRequest.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace filedge::store {
namespace {

using Aws::Auth::AWSCredentials;
using Aws::Environment::GetEnv;

constexpr int kLongestChain = 16;

// As for the AWS CLI, the credentials file comes before the config file.
std::string setting(const std::string& profile, const char* key) {
  const std::string value = Aws::Config::GetCachedCredentialsProfile(profile).GetValue(key);
  return value.empty() ? Aws::Config::GetCachedConfigProfile(profile).GetValue(key) : value;
}

AWSCredentials written_keys(const std::string& profile) {
  const AWSCredentials keys = Aws::Config::GetCachedCredentialsProfile(profile).GetCredentials();
  return keys.IsEmpty() ? Aws::Config::GetCachedConfigProfile(profile).GetCredentials() : keys;
}

AWSCredentials own_keys(const std::string& profile) {
  AWSCredentials keys = written_keys(profile);
  if (!keys.IsEmpty()) return keys;
  const bool uses_sso = !setting(profile, "sso_role_name").empty();
  if (uses_sso) {
    keys = Aws::Auth::SSOCredentialsProvider(profile).GetAWSCredentials();
  } else if (const std::string command = setting(profile, "credential_process"); !command.empty()) {
    keys = Aws::Auth::GetCredentialsFromProcess(command);
  }
  if (!keys.IsEmpty()) return keys;
  throw ConfigError(fmt::format("The AWS profile {} gives no keys to assume a role with.{}", quote(profile),
                                uses_sso ? " Run `aws sso login --profile " + shell_word(profile) + "`." : ""));
}

AWSCredentials keys_of_machine(const std::string& source) {
  AWSCredentials keys;
  if (source == "Ec2InstanceMetadata" && ascii_lower(GetEnv("AWS_EC2_METADATA_DISABLED")) != "true") {
    keys = Aws::Auth::InstanceProfileCredentialsProvider().GetAWSCredentials();
  } else if (source == "EcsContainer") {
    Aws::Auth::GeneralHTTPCredentialsProvider container(
        GetEnv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), GetEnv("AWS_CONTAINER_CREDENTIALS_FULL_URI"),
        GetEnv("AWS_CONTAINER_AUTHORIZATION_TOKEN"), GetEnv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"));
    if (container.IsValid()) keys = container.GetAWSCredentials();
  }
  if (!keys.IsEmpty()) return keys;
  throw ConfigError(fmt::format("The credential_source {} gives no keys to assume a role with.", quote(source)));
}

AWSCredentials ask_for_role(const std::string& profile, const AWSCredentials& keys) {
  Aws::Client::ClientConfiguration settings(Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  const auto chosen = Aws::Config::GetCachedConfigProfile(Aws::Auth::GetConfigProfileName());
  for (const Aws::String& endpoint :
       {GetEnv("AWS_ENDPOINT_URL_STS"), GetEnv("AWS_ENDPOINT_URL"), chosen.GetGlobalEndpointUrl()}) {
    if (settings.endpointOverride.empty()) settings.endpointOverride = endpoint;
  }
  const std::string session = setting(profile, "role_session_name");
  Aws::STS::Model::AssumeRoleRequest request;
  request.SetRoleArn(setting(profile, "role_arn"));
  request.SetRoleSessionName(session.empty() ? "filedge" : session);
  request.SetDurationSeconds(number_from<int>(setting(profile, "duration_seconds")).value_or(3600));
  if (const std::string id = setting(profile, "external_id"); !id.empty()) request.SetExternalId(id);

  const auto outcome = Aws::STS::STSClient(keys, settings).AssumeRole(request);
  if (!outcome.IsSuccess()) {
    throw ConfigError(fmt::format("The role of the AWS profile {} could not be assumed: {}", quote(profile),
                                  printable(outcome.GetError().GetMessage())));
  }
  const auto& granted = outcome.GetResult().GetCredentials();
  return {granted.GetAccessKeyId(), granted.GetSecretAccessKey(), granted.GetSessionToken(), granted.GetExpiration()};
}

AWSCredentials assume(const std::string& profile, int depth) {
  if (depth > kLongestChain) {
    throw ConfigError(fmt::format("The source_profile of the AWS profile {} leads in a circle.", quote(profile)));
  }
  const std::string source = setting(profile, "source_profile");
  if (source.empty()) return ask_for_role(profile, keys_of_machine(setting(profile, "credential_source")));
  // A source's own keys come before its role, which lets a profile be its own source.
  const bool goes_on = assumes_a_role(source) && written_keys(source).IsEmpty();
  return ask_for_role(profile, goes_on ? assume(source, depth + 1) : own_keys(source));
}

}  // namespace

bool assumes_a_role(const std::string& profile) {
  return !setting(profile, "role_arn").empty() &&
         !(setting(profile, "source_profile").empty() && setting(profile, "credential_source").empty());
}

AWSCredentials assume_role_of(const std::string& profile) {
  Aws::Config::ReloadCachedConfigFile();
  Aws::Config::ReloadCachedCredentialsFile();
  return assume(profile, 0);
}

}  // namespace filedge::store
