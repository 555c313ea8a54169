#pragma once

#include "cli/command_line.h"

namespace culens {

void addAnalyze(CommandLine& line);
void addReport(CommandLine& line);
void addRuns(CommandLine& line);
void addShow(CommandLine& line);
void addExport(CommandLine& line);
void addOccupancy(CommandLine& line);
void addTune(CommandLine& line);
void addDoctor(CommandLine& line);

} // namespace culens
