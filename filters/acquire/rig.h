/* The sources of one rig, read as one: a recording with its tables, or session after session. */
#pragma once

#include "formats/reader.h"

CHECKED Reader *rig_open(const Names *addresses, const ReadOptions *options, Error *err);
