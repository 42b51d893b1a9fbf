#include "base/http/credentials.h"

#include <gmock/gmock.h>

#include <fstream>

#include "base/error.h"
#include "base/http/google_credentials.h"
#include "base/http/testing/scripted_server.h"

namespace filedge::http {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

std::string grant(const std::string& token, int seconds = 3600) {
  return answer(200, "A: b", R"({"access_token": ")" + token + R"(", "expires_in": )" + std::to_string(seconds) + "}");
}

// Nothing of the machine's own is in reach.
class GoogleCredentials : public testing::Test {
 protected:
  void SetUp() override {
    ::unsetenv("GOOGLE_APPLICATION_CREDENTIALS");
    ::unsetenv("GOOGLE_CLOUD_QUOTA_PROJECT");
    ::unsetenv("GCE_METADATA_HOST");
    ::setenv("CLOUDSDK_CONFIG", path_.c_str(), 1);
    ::setenv("NO_GCE_CHECK", "true", 1);
  }

  void TearDown() override { ::unlink(path_.c_str()); }

  void use_file(const std::string& text) {
    std::ofstream(path_) << text;
    ::setenv("GOOGLE_APPLICATION_CREDENTIALS", path_.c_str(), 1);
  }

  void use_user_of(const ScriptedServer& server) {
    use_file(R"({"type": "authorized_user", "client_id": "me", "client_secret": "s3&", "refresh_token": "s3",
                 "quota_project_id": "payer", "token_uri": ")" +
             server.url() + R"("})");
  }

 private:
  std::string path_ = testing::TempDir() + "filedge-credentials-" + std::to_string(::getpid());
};

TEST_F(GoogleCredentials, AMachinesTokenIsKeptUntilItNearsItsEnd) {
  ScriptedServer metadata({grant("short", 0), grant("long")});
  ::setenv("GCE_METADATA_HOST", metadata.url().substr(7).c_str(), 1);
  const auto credentials = google_credentials();
  EXPECT_EQ(credentials->token().value, "short");
  EXPECT_EQ(credentials->token().value, "long");
  EXPECT_EQ(credentials->token().value, "long");
  EXPECT_THAT(metadata.requests().at(0), AllOf(HasSubstr("/default/token "), HasSubstr("Metadata-Flavor: Google")));
}

TEST_F(GoogleCredentials, AUsersRefusedTokenIsReplacedOnce) {
  ScriptedServer issuer({grant("first"), grant("second")});
  ScriptedServer service({answer(401), answer(401)});
  use_user_of(issuer);
  Client client;
  EXPECT_EQ(google_credentials()->send(client, {.url = service.url()}).status, 401);
  EXPECT_THAT(issuer.requests().at(0), HasSubstr("client_secret=s3%26&refresh_token=s3"));
  EXPECT_THAT(service.requests().at(1),
              AllOf(HasSubstr("Bearer second"), Not(HasSubstr("first")), HasSubstr("X-Goog-User-Project: payer")));
}

TEST_F(GoogleCredentials, RefusalsSayWhyAndShowNoSecret) {
  EXPECT_THAT(google_credentials, ThrowsMessage<ConfigError>(HasSubstr("found no Google credentials")));

  ScriptedServer issuer({answer(400, "A: b", R"({"error": "invalid_grant", "request": "s3"})")});
  use_user_of(issuer);
  EXPECT_THAT([] { google_credentials()->token(); },
              ThrowsMessage<Unavailable>(AllOf(HasSubstr("400, invalid_grant"), Not(HasSubstr("s3")))));

  use_file(R"({"type": "service_account", "client_email": "a", "private_key": "s3"})");
  EXPECT_THAT(google_credentials, ThrowsMessage<ConfigError>(AllOf(HasSubstr("not an RSA key"), Not(HasSubstr("s3")))));

  ::setenv("GOOGLE_APPLICATION_CREDENTIALS", R"({"private_key": "s3"})", 1);
  EXPECT_THAT(google_credentials, ThrowsMessage<ConfigError>(AllOf(HasSubstr("not a path"), Not(HasSubstr("s3")))));
}

}  // namespace
}  // namespace filedge::http
