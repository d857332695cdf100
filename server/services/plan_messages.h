// A plan's options and result, as messages.

#ifndef TERCET_SERVER_SERVICES_PLAN_MESSAGES_H_
#define TERCET_SERVER_SERVICES_PLAN_MESSAGES_H_

#include "absl/status/statusor.h"
#include "engine/package/plan/plan.h"
#include "tercet/v1/plan.pb.h"

namespace tercet {

absl::StatusOr<package::PlanOptions> ReadPlanOptions(const v1::PlanOptions& in);

void MovePlan(package::Plan plan, v1::Plan& out);

}  // namespace tercet

#endif  // TERCET_SERVER_SERVICES_PLAN_MESSAGES_H_
