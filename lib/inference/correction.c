#include "inference/correction.h"

#include "base/memory.h"
#include "stats/significance.h"
#include "stats/student.h"

static size_t total_cells(const Correction *correction) {
    return correction->test_count * correction->grid->cell_count;
}

/* Where the family's cell lies in the result's columns. */
static size_t index_of(const Correction *correction, size_t cell) {
    size_t within = cell % correction->grid->cell_count;
    return cell - within + correction->grid->indices[within];
}

bool correction_has_clusters(const CellGrid *grid, CorrectionMethod method) {
    return method == CORRECT_CLUSTER && grid->sheet.axis_count > 0;
}

void correction_add(Correction *correction, size_t test, size_t cell, const NullScores *scores) {
    if (!correction->kinds) {
        correction->kinds = NEW(uint8_t, total_cells(correction));
    }
    cell += test * correction->grid->cell_count;
    correction->kinds[cell] = (uint8_t)scores->kind;
    if (scores->kind == NULL_NONE) {
        return;
    }
    Family *family = &correction->families[scores->kind];
    if (family->replica_count == 0) {
        *family =
            family_of(total_cells(correction), correction->grid->sheet,
                      correction_has_clusters(correction->grid, correction->method), scores->count,
                      scores->kind == NULL_SHIFTS ? scores->reach + 1 : scores->count);
    }
    double threshold = family->clustered ? student_critical(scores->df, 1 - SIGNIFICANCE_LEVEL) : 0;
    family_add(family, cell, scores->t, (float)threshold);
}

/* Holm's correction among the tests that have no replicas. Returns whether there are any. */
static bool correct_the_rest(const Correction *correction, CorrectedColumns columns) {
    size_t count = total_cells(correction);
    OWNED double *p = NEW(double, count);
    bool any = false;
    for (size_t cell = 0; cell < count; cell++) {
        size_t index = index_of(correction, cell);
        p[index] = correction->kinds[cell] == NULL_NONE ? columns.p[index] : NAN;
        any |= !isnan(p[index]);
    }
    if (any) {
        significance_holm(p, count, columns.p_corrected);
    }
    return any;
}

static int compare_clusters(const void *first, const void *second) {
    const Cluster *a = *(const Cluster *const *)first;
    const Cluster *b = *(const Cluster *const *)second;
    if (a->p != b->p) {
        return a->p < b->p ? -1 : 1;
    }
    if (fabs(a->mass) != fabs(b->mass)) {
        return fabs(a->mass) > fabs(b->mass) ? -1 : 1;
    }
    return a < b ? -1 : 1;
}

static void extend_cluster(Cluster *cluster, const CellGrid *grid, size_t cell) {
    for (size_t axis = 0; axis < grid->layout.axis_count; axis++) {
        size_t at = cell_grid_coordinate(grid, cell % grid->cell_count, axis);
        cluster->first[axis] = cluster->cell_count ? size_min(cluster->first[axis], at) : at;
        cluster->last[axis] = size_max(cluster->last[axis], at);
    }
    cluster->test = cell / grid->cell_count;
    cluster->cell_count++;
}

static void list_clusters(Correction *correction, CorrectedColumns columns) {
    size_t firsts[NULL_NONE + 1] = {0};
    for (NullKind kind = 0; kind < NULL_NONE; kind++) {
        firsts[kind + 1] = firsts[kind] + correction->families[kind].peak_count;
    }
    size_t count = correction->cluster_count = firsts[NULL_NONE];
    OWNED Cluster *found = NEW(Cluster, count);
    OWNED Cluster **cluster_of = NEW(Cluster *, total_cells(correction));
    for (size_t cell = 0; cell < total_cells(correction); cell++) {
        NullKind kind = correction->kinds[cell];
        size_t peak = kind == NULL_NONE ? 0 : correction->families[kind].peak_of_cell[cell];
        if (peak) {
            Cluster *cluster = cluster_of[cell] = &found[firsts[kind] + peak - 1];
            cluster->mass = correction->families[kind].peaks[peak - 1].statistic;
            cluster->p = columns.p_corrected[index_of(correction, cell)];
            extend_cluster(cluster, correction->grid, cell);
        }
    }
    OWNED const Cluster **order = NEW(const Cluster *, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = &found[i];
    }
    qsort((void *)order, count, sizeof(const Cluster *), compare_clusters);
    OWNED size_t *numbers = NEW(size_t, count);
    correction->clusters = NEW(Cluster, count);
    for (size_t i = 0; i < count; i++) {
        correction->clusters[i] = *order[i];
        numbers[order[i] - found] = i + 1;
    }
    for (size_t cell = 0; cell < total_cells(correction); cell++) {
        if (cluster_of[cell]) {
            columns.cluster[index_of(correction, cell)] = (float)numbers[cluster_of[cell] - found];
        }
    }
}

static double p_of_cell(const Family *family, size_t cell, double own_p) {
    size_t peak = family->peak_of_cell[cell];
    if (family->clustered) {
        return peak ? family->peaks[peak - 1].p : 1;
    }
    return fmax(family->peaks[peak - 1].p, own_p);
}

void correction_finish(Correction *correction, CorrectedColumns columns) {
    if (correction->method == CORRECT_FDR) {
        significance_fdr(columns.p, total_cells(correction), columns.p_corrected);
        return;
    }
    /* Tests of several kinds are rare. Each kind then gets an equal share of the error rate. */
    double kinds = correct_the_rest(correction, columns);
    for (NullKind kind = 0; kind < NULL_NONE; kind++) {
        if (correction->families[kind].replica_count) {
            family_finish(&correction->families[kind]);
            kinds++;
        }
    }
    for (size_t cell = 0; cell < total_cells(correction); cell++) {
        size_t index = index_of(correction, cell);
        NullKind kind = correction->kinds[cell];
        double p = kind == NULL_NONE
                       ? columns.p_corrected[index]
                       : p_of_cell(&correction->families[kind], cell, columns.p[index]);
        columns.p_corrected[index] = isnan(p) ? NAN : fmin(1, kinds * p);
    }
    if (columns.cluster) {
        list_clusters(correction, columns);
    }
}

void correction_free(Correction *correction) {
    for (NullKind kind = 0; kind < NULL_NONE; kind++) {
        family_free(&correction->families[kind]);
    }
    free(correction->kinds);
    free(correction->clusters);
}
