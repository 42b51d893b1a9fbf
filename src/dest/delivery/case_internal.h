// What the parts of a decision share.
#pragma once

#include "dest/delivery/decision.h"

namespace filedge::delivery {

using Outcome = std::variant<Decision, Question, DataFault>;

struct Case {
  const Delivery& file;
  const pipeline::Pipeline& pipeline;
  const Known& known;
  const Answers& answers;
  const KnownFile* own;  // its entry, if it has one
  std::optional<Question> open_question;

  // Until it is answered the outcome is void, so any answer will do.
  bool ask(Question question);
  // The File of its partition that has this text, itself or as a member.
  const KnownFile* holder_of(const std::string& text) const;
  // What follows a remedy that is carried out in pipeline.yaml.
  std::string then_requeue() const;
};

// `twin` has the File's text, or is its own entry. It may be null.
Outcome decide_by_age(Case& subject, const KnownFile* twin);
Outcome decide_rows_to_append(Case& subject, const KnownFile* twin);

}  // namespace filedge::delivery
