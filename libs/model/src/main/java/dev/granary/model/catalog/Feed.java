package dev.granary.model.catalog;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Brings a topic's records into a table. With a key it upserts, and without one it appends. */
public record Feed(
        ObjectName name, long tableId, String topic, List<Integer> keyIds, Rules rules, Progress progress, Run run)
        implements Pipe {
    public enum Format {
        JSON,
        DEBEZIUM
    }

    /** Where to go before reading on. */
    public enum Seek {
        NONE,
        EARLIEST,
        LATEST,
        /** To the nearest offsets that the topic still has. */
        AVAILABLE
    }

    /** How a field stands for a value of its column. */
    public enum Form {
        DAYS,
        SECONDS,
        MILLISECONDS,
        MICROSECONDS,
        NANOSECONDS,
        BASE64
    }

    /** The scale is that of a number whose unscaled digits are given in Base64. */
    public record Encoding(Form form, int scale) {}

    /**
     * How records are read.
     *
     * @param rounding whether a value may lose digits to fit its column
     * @param encodings by column id, for records whose own schema does not say
     */
    public record Rules(Format format, ObjectName errorTable, boolean rounding, Map<Integer, Encoding> encodings) {
        public Rules {
            encodings = Collections.unmodifiableMap(new TreeMap<>(encodings));
        }
    }

    /**
     * How far it has come. It changes in the same commit as the rows.
     *
     * @param topicId Kafka's, which tells a topic from a later one of its name
     * @param offsets by partition, that of the next record
     * @param lag how many offsets the topic was ahead at that commit
     */
    public record Progress(
            Seek seek, String topicId, Map<Integer, Long> offsets, long lag, long applied, long rejected, long millis) {
        public static final Progress NONE = new Progress(Seek.EARLIEST, "", Map.of(), 0, 0, 0, 0);

        public Progress {
            offsets = Collections.unmodifiableMap(new TreeMap<>(offsets));
        }

        public Progress seeking(Seek where) {
            return new Progress(where, topicId, offsets, lag, applied, rejected, millis);
        }
    }

    public Feed {
        keyIds = List.copyOf(keyIds);
    }

    @Override
    public Feed with(Run changed) {
        return new Feed(name, tableId, topic, keyIds, rules, progress, changed);
    }

    public Feed with(Rules newRules, Progress newProgress) {
        return new Feed(name, tableId, topic, keyIds, newRules, newProgress, run);
    }
}
