#include "reject/courses.h"

#include "base/memory.h"

Courses courses_new(const Table *table) {
    Courses courses = {.others = table_all_axes(table), .length = 1, .stride = 1};
    for (size_t a = 0; a < table->axis_count; a++) {
        if (table->axes[a].name == intern("lag")) {
            courses.length = table->axes[a].size;
            courses.stride = table_width(table, courses.others >> (a + 1) << (a + 1));
            courses.others &= ~(1U << a);
        }
    }
    courses.course_count = table_width(table, courses.others);
    courses.block = NEW(Cell, table_block_size(table));
    return courses;
}

void courses_free(Courses *courses) {
    free(courses->block);
}

void courses_read(Courses *courses, const Table *table, size_t column, size_t row) {
    size_t size = courses->course_count * courses->length;
    table_read(table, column, table_all_axes(table), row * size, size, courses->block);
    for (size_t i = 0; table->absent && i < size; i++) {
        courses->block[i] = table->absent[row * size + i] ? CELL_MISSING : courses->block[i];
    }
}

size_t courses_start(const Courses *courses, size_t course) {
    return course / courses->stride * courses->stride * courses->length + course % courses->stride;
}

void courses_blank(const Courses *courses, Table *table, size_t column, size_t row, size_t course) {
    Column *blanked = &table->columns[column];
    AxisSet all = table_all_axes(table);
    size_t start = courses_start(courses, course);
    size_t first = table_project(table, all, start, blanked->along);
    size_t step = courses->length > 1
                      ? table_project(table, all, start + courses->stride, blanked->along) - first
                      : 0;
    first += row * table_width(table, blanked->along);
    for (size_t i = 0; i < courses->length; i++) {
        if (blanked->storage == STORED_FLOATS) {
            blanked->floats[first + i * step] = NAN;
        } else {
            blanked->cells[first + i * step] = CELL_MISSING;
        }
    }
}

bool courses_check_column(const Table *table, size_t column, Error *err) {
    Storage storage = table->columns[column].storage;
    return storage == STORED_FLOATS || storage == STORED_CELLS ||
           FAIL(err, "'%s' is an axis or a status, and not a measure that can be blanked",
                table->columns[column].name);
}
