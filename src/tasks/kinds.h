// The kinds of work, by their keywords. Each reads its own fields, and has its folder beside this file.
#pragma once

#include <array>

#include "tasks/fields.h"

namespace tyto {

TaskPtr parsePrp(Fields& fields);
TaskPtr parseLucasLehmer(Fields& fields);
TaskPtr parsePfactor(Fields& fields);
TaskPtr parsePminus1(Fields& fields);
TaskPtr parseCertificate(Fields& fields);
TaskPtr parseFactor(Fields& fields);
TaskPtr parseEcm(Fields& fields);
TaskPtr parseVerify(Fields& fields);

struct Kind {
  std::string_view keyword;
  TaskPtr (*parse)(Fields&) = nullptr;  // none for the work of other programs
  bool slashComments = false;           // as in mfaktc, // starts a comment after the fields too
};

inline constexpr std::array kinds{
    Kind{"PRP", parsePrp},
    Kind{"PRPDC", parsePrp},
    Kind{"Test", parseLucasLehmer},
    Kind{"DoubleCheck", parseLucasLehmer},
    Kind{"Pfactor", parsePfactor},
    Kind{"Pminus1", parsePminus1},
    Kind{"Cert", parseCertificate},
    Kind{"Verify", parseVerify},
    Kind{.keyword = "Factor", .parse = parseFactor, .slashComments = true},
    Kind{"ECM", parseEcm},
    Kind{"ECM2", parseEcm},
    Kind{"ECMSTAGE2"},
    Kind{"ECMSTAGE2N"},
    Kind{"Pplus1"},
    Kind{"AdvancedTest"},
};

}  // namespace tyto
