/* How a MATLAB file that plot-export wrote starts. */
#pragma once

#define MATLAB_EXPORT "MATLAB 5.0 MAT-file, from peck"
#define MATLAB_EXPORT_WITH_AXES MATLAB_EXPORT ", with axes"
