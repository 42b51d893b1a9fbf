#include <gtest/gtest.h>

#include "cloud/s3/s3_session.h"

namespace filedge::cloud {
namespace {

TEST(AmazonUrl, PutsTheBucketInTheHostWhereTheCertificateCoversIt) {
  EXPECT_EQ(amazon_url_of("my-bucket", "eu-west-2"), "https://my-bucket.s3.eu-west-2.amazonaws.com");
  EXPECT_EQ(amazon_url_of("my.bucket", "us-east-1"), "https://s3.us-east-1.amazonaws.com/my.bucket");
  EXPECT_EQ(amazon_url_of("b12", "cn-north-1"), "https://b12.s3.cn-north-1.amazonaws.com.cn");
}

TEST(Redirect, IsFollowedOnlyWithinAmazonOrOneHost) {
  const std::string amazon = "https://b.s3.us-east-1.amazonaws.com/k";
  EXPECT_TRUE(may_follow(amazon, "https://b.s3-eu-west-2.amazonaws.com/k"));
  EXPECT_TRUE(may_follow("http://127.0.0.1:1/b/k", "http://127.0.0.1:2/b/k"));
  for (const char* other : {"http://b.s3-eu-west-2.amazonaws.com/k", "https://amazonaws.com.example/k",
                            "https://notamazonaws.com/k", "/k", ""}) {
    EXPECT_FALSE(may_follow(amazon, other)) << other;
  }
  EXPECT_FALSE(may_follow("https://store.example/b/k", amazon));
}

}  // namespace
}  // namespace filedge::cloud
