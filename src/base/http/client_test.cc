#include "base/http/client.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/http/testing/scripted_server.h"
#include "base/time.h"

namespace filedge::http {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string failure_of(const Request& request, const Settings& settings = {}) {
  try {
    return "status " + std::to_string(Client(settings).send(request).status);
  } catch (const Unavailable& failure) {
    return failure.what();
  }
}

TEST(HttpClient, RidesOutErrorsAndObeysRetryAfter) {
  ScriptedServer server({"", answer(503), answer(429, "Retry-After: 2"), answer(200, "ETag: x", "done")});
  const double start = steady_seconds();
  const Response response = Client().send({.url = server.url()});
  EXPECT_GE(steady_seconds() - start, 2);
  EXPECT_EQ(response.body, "done");
  EXPECT_EQ(response.header("etag"), "x");
}

TEST(HttpClient, AWaitBeyondItsPatienceEndsTheRequestAndBindsTheNext) {
  ScriptedServer server({answer(429, "Retry-After: 2"), answer(200)});
  const double start = steady_seconds();
  EXPECT_THAT(failure_of({.url = server.url()}, {.patience_seconds = 0.1}), HasSubstr("wait of 2 s"));
  EXPECT_EQ(failure_of({.url = server.url()}), "status 200");
  EXPECT_GE(steady_seconds() - start, 2);
}

TEST(HttpClient, NeverRepeatsAPostThatMayHaveHadAnEffect) {
  ScriptedServer server({answer(429), answer(503), "", answer(200)});
  const Request post{.method = "POST", .url = server.url(), .body = "x"};
  EXPECT_EQ(failure_of(post), "status 503");
  EXPECT_THAT(failure_of(post), HasSubstr("POST " + server.url()));
  EXPECT_EQ(server.requests().size(), 3);
}

TEST(HttpClient, CredentialsFollowARedirectOnlyWithinTheirOrigin) {
  ScriptedServer other({answer(200)});
  ScriptedServer first({answer(302, "Location: /next"), answer(307, "Location: " + other.url())});
  EXPECT_EQ(failure_of({.url = first.url(), .headers = {bearer_authorization("s3"), {"X-Key", "s3"}}}), "status 200");
  EXPECT_THAT(first.requests().at(1), testing::AllOf(HasSubstr("GET /next"), HasSubstr("Bearer s3")));
  EXPECT_THAT(other.requests().at(0), Not(HasSubstr("s3")));
}

TEST(HttpClient, ABodyNeverFollowsARedirectToAnotherOrigin) {
  ScriptedServer other({answer(200)});
  ScriptedServer first({answer(307, "Location: " + other.url())});
  EXPECT_THAT(failure_of({.method = "PUT", .url = first.url(), .body = "s3"}), HasSubstr("will not follow"));
  EXPECT_THAT(other.requests(), testing::IsEmpty());
}

TEST(HttpClient, OnlyARedirectsLocationIsFollowed) {
  ScriptedServer server({answer(201, "Location: /made"), answer(308, "Range: bytes=0-9")});
  EXPECT_EQ(failure_of({.method = "POST", .url = server.url()}), "status 201");
  EXPECT_EQ(failure_of({.method = "PUT", .url = server.url()}), "status 308");
}

TEST(HttpClient, FailuresShowNoCredentials) {
  ScriptedServer server({answer(503)});
  const std::string url = "http://me:s3@" + server.url().substr(7) + "/path?key=s3";
  EXPECT_EQ(failure_of({.url = url}, {.patience_seconds = 0}),
            "GET " + server.url() + "/path: the server answered 503");
}

TEST(HttpClient, EnforcesItsLimits) {
  ScriptedServer server({answer(200, "A: b", "12345")});
  EXPECT_THAT(failure_of({.url = server.url()}, {.largest_body = 4}), HasSubstr("over 4 bytes"));
  // The script has ended, so the next connection is left hanging.
  EXPECT_THAT(failure_of({.url = server.url()}, {.stall_seconds = 1, .patience_seconds = 0}), HasSubstr("too slow"));
  EXPECT_THROW(Client().send({.url = server.url(), .headers = {{"A", "b\r\nC: d"}}}), ConfigError);
}

}  // namespace
}  // namespace filedge::http
