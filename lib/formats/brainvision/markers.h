/* The markers of a BrainVision recording, and the text fields that they share with its header. */
#pragma once

#include "formats/recording.h"
#include "formats/settings.h"

/* Part `index` of a value of either file, in that file's code page. */
const char *brainvision_text(const Settings *file, const char *value, size_t index);
/* Places the track's rows in time, by the segments that the markers start, and adds the events.
 * `markers` may be empty. With `dated`, the dates of segments say how long each pause was. */
void brainvision_apply_markers(Recording *recording, const Settings *markers, size_t row_count,
                               bool dated);
