// The codes of streamt's errors (E) and warnings (W). Scripts match on them, so none ever changes.
#pragma once

#include <string_view>

namespace filedge::project::code {

constexpr std::string_view kSourceNotFound = "E101_SOURCE_NOT_FOUND";
constexpr std::string_view kModelNotFound = "E102_MODEL_NOT_FOUND";
constexpr std::string_view kDuplicateName = "E103_DUPLICATE_NAME";
constexpr std::string_view kCycle = "E104_CYCLE_DETECTED";
constexpr std::string_view kTemplateSyntax = "E105_JINJA_SYNTAX_ERROR";
constexpr std::string_view kTestModelNotFound = "E107_TEST_MODEL_NOT_FOUND";
constexpr std::string_view kNameCollision = "E111_NAME_COLLISION";
constexpr std::string_view kRuleBroken = "E120_RULE_VIOLATION";
constexpr std::string_view kSchemaInvalid = "E121_SCHEMA_INVALID";
constexpr std::string_view kSchemaCheckFailed = "E122_SCHEMA_CHECK_FAILED";
constexpr std::string_view kColumnsNeeded = "E123_COLUMNS_NEEDED";
constexpr std::string_view kColumnNotFound = "E124_COLUMN_NOT_FOUND";
constexpr std::string_view kContractBroken = "E125_CONTRACT_VIOLATION";
constexpr std::string_view kFormatUnreadable = "E126_FORMAT_UNREADABLE";

constexpr std::string_view kBreakingChange = "E127_BREAKING_CHANGE";
constexpr std::string_view kGatewayMissing = "E206_SQL_GATEWAY_NOT_CONFIGURED";
constexpr std::string_view kMissingConfig = "E208_MISSING_CONFIG";
constexpr std::string_view kUnknownCluster = "E209_INVALID_CLUSTER_REF";
constexpr std::string_view kInvalidKey = "E211_INVALID_KEY_COLUMN";

constexpr std::string_view kFlinkSql = "E403_FLINK_SQL_ERROR";
constexpr std::string_view kUnavailable = "E406_CONNECTION_REFUSED";
constexpr std::string_view kDeployFailed = "E407_DEPLOY_ERROR";
constexpr std::string_view kPlanInvalid = "E408_PLAN_FILE_INVALID";
constexpr std::string_view kPlanStale = "E409_PLAN_STALE";
constexpr std::string_view kOwnershipRequired = "E410_OWNERSHIP_REQUIRED";
constexpr std::string_view kStateInvalid = "E411_STATE_INVALID";
constexpr std::string_view kAdoptionInvalid = "E412_ADOPTION_TARGET_INVALID";
constexpr std::string_view kAdoptionNotFound = "E413_ADOPTION_LIVE_NOT_FOUND";
constexpr std::string_view kAdoptionUnconfirmed = "E414_ADOPTION_CONFIRMATION_REQUIRED";
constexpr std::string_view kAdoptionConflict = "E415_ADOPTION_STATE_CONFLICT";
constexpr std::string_view kSafetyBlocked = "E417_SAFETY_BLOCKED";
constexpr std::string_view kPlanRequired = "E418_REVIEWED_PLAN_REQUIRED";
constexpr std::string_view kRecoveryRequired = "E419_STATE_RECOVERY_REQUIRED";
constexpr std::string_view kRemoteStateRequired = "E421_REMOTE_STATE_REQUIRED";
constexpr std::string_view kStateLocked = "E422_STATE_LOCK_TIMEOUT";

constexpr std::string_view kParse = "E501_PARSE_ERROR";
constexpr std::string_view kVariable = "E502_ENV_VAR_ERROR";
constexpr std::string_view kEnvironment = "E503_ENVIRONMENT_ERROR";
constexpr std::string_view kFile = "E520_FILE_ERROR";

constexpr std::string_view kImportTargetExists = "E702_IMPORT_TARGET_EXISTS";
constexpr std::string_view kImportCollision = "E703_IMPORT_NAME_COLLISION";
constexpr std::string_view kImportPath = "E704_IMPORT_PATH_INVALID";
constexpr std::string_view kImportInvalid = "E705_IMPORT_VALIDATION_FAILED";
constexpr std::string_view kLandTargetExists = "E710_LAND_TARGET_EXISTS";

constexpr std::string_view kTestFailed = "E801_TEST_FAILED";
constexpr std::string_view kUnhealthy = "E802_UNHEALTHY";

constexpr std::string_view kColumnMissing = "W102_MISSING_SOURCE_COLUMN";
constexpr std::string_view kSchemaSkipped = "W107_SCHEMA_ENRICHMENT_SKIPPED";
constexpr std::string_view kImportTargetInTheWay = "W108_IMPORT_TARGET_EXISTS";
constexpr std::string_view kNotActedOn = "W130_NOT_ACTED_ON";
constexpr std::string_view kNoApiVersion = "W131_API_VERSION_MISSING";
constexpr std::string_view kUnmasked = "W132_SENSITIVE_COLUMN_UNMASKED";
constexpr std::string_view kLeftUndone = "W133_LEFT_UNDEPLOYED";
constexpr std::string_view kTestWarned = "W134_TEST_WARNING";
constexpr std::string_view kPipelineSkipped = "W135_PIPELINE_UNREADABLE";
constexpr std::string_view kTopicNotSeen = "W136_TOPIC_NOT_SEEN";
constexpr std::string_view kSql = "W201_SQL_PARSE_WARNING";
constexpr std::string_view kNoColumns = "W203_SOURCE_NO_COLUMNS";
constexpr std::string_view kTypeMismatch = "W301_COLUMN_TYPE_MISMATCH";

}  // namespace filedge::project::code
