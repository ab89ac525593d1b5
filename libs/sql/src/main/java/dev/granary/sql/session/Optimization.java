package dev.granary.sql.session;

/** An optimisation with a session switch of the same name. */
public enum Optimization {
    PARTITION_PRUNING,
    /** A small table's keys prune the partitions of a large one that it is joined with. */
    JOIN_PRUNING,
    /** Rows that must leave their cells are first filtered by the keys that they will be joined with. */
    JOIN_FILTERS,
    /** Every cell caches the small tables that it joins. */
    DUPLICATED_TABLES,
    /** Idle cells that hold copies share a large scan. */
    GRANULES,
    /** Joins, groups and windows over a partition key run in the cells without moving rows. */
    PARTITION_WISE,
    CELL_STORAGE_INDEX,
    /** Indexes rule out the segments that lack the keys of an equality or IN. */
    INDEX_LOOKUPS,
    /** Bitmap indexes rule out segments, and answer counts. */
    BITMAP_INDEXES,
    /** Star joins use join indexes, and the bitmap indexes of their foreign keys. */
    STAR_TRANSFORMATION_ENABLED,
    /** A table is left out where a foreign key says that joining it changes nothing. */
    JOIN_ELIMINATION,
    /** The engine is kept from hashing the larger table of a join. */
    JOIN_SIDES,
    /** Rows are grouped before a join that would only make that dearer, and equal values before a percentile. */
    GROUP_BY_PLACEMENT,
    /** The coordinator stores large inputs that it groups or sorts in whatever order they come. */
    UNORDERED_GATHER,
    /** Scans that keep the same few rows of a table read them once. */
    SHARED_SCANS,
    /** EXISTS on a key is run as a join. */
    UNNEST_SUBQUERY,
    /** Materialized views answer queries. */
    QUERY_REWRITE_ENABLED,
    CELL_FLASH_CACHE,
    /** With it off, cells return whole columns and the coordinator does all the work. */
    CELL_OFFLOAD_PROCESSING
}
