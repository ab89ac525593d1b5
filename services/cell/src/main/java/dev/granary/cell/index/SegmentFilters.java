package dev.granary.cell.index;

import com.google.common.collect.Lists;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.granary.arrow.ArrowValues;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.schema.IndexHash;
import dev.granary.protocol.encryption.AesKey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** One cell's filters of the keys of ordinary indexes. */
public final class SegmentFilters {
    /**
     * The segments that have none of the keys.
     *
     * @param complete whether every segment had a filter
     */
    public record Answer(List<String> ruledOut, boolean complete) {}

    private final IndexFiles files;

    public SegmentFilters(SegmentStore store, IndexFiles.Reader reader, Executor background) {
        files = new IndexFiles(
                store,
                reader,
                background,
                ".v" + KeyFilter.FORMAT,
                (keys, secret) -> new Keys(new KeyFilter(keys), hiding(secret)));
    }

    public Answer probe(TableRead read, List<Long> hashes) {
        IndexFiles.Probe probe = files.new Probe();
        List<String> ruledOut = new ArrayList<>();
        for (TableRead.SegmentFile segment : read.segments()) {
            if (!probe.ask(
                            read,
                            segment,
                            (file, secret) ->
                                    KeyFilter.mayHaveAny(file, Lists.transform(hashes, hiding(secret)::applyAsLong)))
                    .orElse(true)) {
                ruledOut.add(segment.id());
            }
        }
        return new Answer(ruledOut, probe.isComplete());
    }

    public void build(TableRead read) {
        files.build(read);
    }

    public void drop(TableRead read) {
        files.drop(read);
    }

    /** Without its key, nobody can ask the filter of an encrypted segment whether it has a value. */
    private static LongUnaryOperator hiding(@Nullable AesKey secret) {
        if (secret == null) {
            return LongUnaryOperator.identity();
        }
        ByteBuffer key = ByteBuffer.wrap(secret.bytes());
        HashFunction keyed = Hashing.sipHash24(key.getLong(), key.getLong());
        return hash -> keyed.hashLong(hash).asLong();
    }

    private record Keys(KeyFilter filter, LongUnaryOperator hiding) implements IndexFiles.Builder {
        /** Adds each row's first column, its first two, and so on up to the first NULL, which equals nothing. */
        @Override
        public void add(VectorSchemaRoot batch) {
            FieldVector[] columns = batch.getFieldVectors().toArray(FieldVector[]::new);
            for (int row = 0; row < batch.getRowCount(); row++) {
                long hash = IndexHash.START;
                for (int i = 0; i < columns.length && !columns[i].isNull(row); i++) {
                    hash = columns[i] instanceof BaseIntVector whole
                            ? IndexHash.extend(hash, whole.getValueAsLong(row))
                            : IndexHash.extend(hash, ArrowValues.datum(columns[i], row));
                    filter.add(hiding.applyAsLong(hash));
                }
            }
        }

        @Override
        public byte[] finish() {
            return filter.finish();
        }
    }
}
