package dev.granary.coordinator.mining;

import dev.granary.model.error.Cancellation;
import dev.granary.model.mining.Algorithm;
import dev.granary.model.schema.IndexHash;
import dev.granary.model.type.Datum;
import dev.granary.sql.mining.Recipe;
import dev.granary.sql.mining.Setting;
import dev.granary.sql.mining.TrainingQuery;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * The rows with the lowest keys that fit a budget. A key is a hash of the seed and the row, so the sample and its order
 * are random, yet the same whatever order the rows come in.
 */
final class RowSample {
    /** For a row or a value here, and for the copies that a learner makes of it. */
    private static final int OVERHEAD_BYTES = 160;

    /** Its inputs, then any target, then any case id. */
    @SuppressWarnings("ArrayRecordComponent") // There may be a million.
    record Row(long key, Datum[] values) {
        long bytes() {
            long bytes = OVERHEAD_BYTES;
            for (Datum value : values) {
                bytes += OVERHEAD_BYTES
                        + (value instanceof Datum.Text text ? 2L * text.value().length() : 0);
            }
            return bytes;
        }
    }

    private final PriorityQueue<Row> kept =
            new PriorityQueue<>(Comparator.comparingLong(Row::key).reversed());
    private final long seed;
    private final long maxRows;
    private final long maxBytes;
    private final boolean baskets;
    private final int required;
    private final Cancellation cancellation;

    /** The lowest key that did not fit. */
    private long limit = Long.MAX_VALUE;

    private long bytes;
    private long usable;
    private long unusable;

    RowSample(Recipe recipe, TrainingQuery query, long maxBytes, Cancellation cancellation) {
        this.seed = recipe.seed();
        this.maxRows = recipe.find(Setting.MAX_ROWS).map(Long::parseLong).orElse(Long.MAX_VALUE);
        this.maxBytes = maxBytes;
        this.baskets = recipe.algorithm() == Algorithm.ASSOCIATION_RULES;
        this.required = query.target() == null ? -1 : query.inputs().size();
        this.cancellation = cancellation;
    }

    /** Takes a row that occurs so many times. The items of a case share a key, so that they stay or go together. */
    void add(Datum[] values, long count) {
        if ((required >= 0 && values[required].equals(Datum.NULL)) || (baskets && values[1].equals(Datum.NULL))) {
            unusable += count;
            return;
        }
        long hash = seed;
        for (int i = baskets ? 1 : 0; i < values.length; i++) {
            hash = IndexHash.extend(hash, values[i]);
        }
        for (long copy = 0; copy < (baskets ? 1 : count); copy++) {
            cancellation.throwIfCancelled();
            usable++;
            long key = IndexHash.extend(hash, copy);
            if (key < limit) {
                keep(new Row(key, values));
            }
        }
    }

    /** In the order of their keys, so that any first part is a sample too. */
    List<Row> rows() {
        return kept.stream().sorted(Comparator.comparingLong(Row::key)).toList();
    }

    long usable() {
        return usable;
    }

    long unusable() {
        return unusable;
    }

    private void keep(Row row) {
        kept.add(row);
        bytes += row.bytes();
        while (!kept.isEmpty()
                && (bytes > maxBytes || kept.size() > maxRows || kept.element().key() == limit)) {
            Row last = kept.remove();
            bytes -= last.bytes();
            limit = last.key();
        }
    }
}
