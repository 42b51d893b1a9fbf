find_package(google_cloud_cpp_storage CONFIG REQUIRED)

filedge_module(gcs USES store LINKS google-cloud-cpp::storage)
# GCC 14 misjudges a variant in the SDK's listing.
target_compile_options(filedge-gcs PRIVATE -Wno-maybe-uninitialized)
