package dev.granary.coordinator.feed;

import dev.granary.coordinator.load.column.BadValue;
import dev.granary.model.type.Datum;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A record, and what it asks of the table: to lose the row with a key, to gain a row, both or neither. */
final class Entry {
    final ConsumerRecord<byte[], byte[]> record;

    @Nullable
    List<Datum> deletedKey;

    @Nullable
    List<Datum> row;

    @Nullable
    BadValue refusal;

    Entry(ConsumerRecord<byte[], byte[]> record) {
        this.record = record;
    }

    void refuse(BadValue reason) {
        refusal = reason;
        deletedKey = null;
        row = null;
    }

    boolean isRefused() {
        return refusal != null;
    }
}
