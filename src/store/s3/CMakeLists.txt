filedge_module(s3 USES store LINKS aws-cpp-sdk-s3 aws-cpp-sdk-sts aws-cpp-sdk-core aws-crt-cpp aws-c-common)
