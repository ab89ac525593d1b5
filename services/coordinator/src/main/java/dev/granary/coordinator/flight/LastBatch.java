package dev.granary.coordinator.flight;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The batch that a prepared statement last ran. When nothing was added since, as at the end of a loop that sends every thousand
 * rows, the JDBC driver's executeBatch sends that batch again.
 */
final class LastBatch {
    private volatile @Nullable HashCode last;

    /** One row is let through, since it looks just like executeUpdate. So is a batch that failed, or may have been rolled back. */
    long runUnlessRepeated(List<List<Datum>> rows, Client client, LongSupplier run) {
        HashCode digest = rows.size() > 1 ? digest(rows, client) : null;
        if (digest != null && digest.equals(last)) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST,
                    "This statement has just run the same batch, and did not run it again: the JDBC driver resends the last batch"
                            + " when executeBatch has nothing to send. Skip that call, or prepare the statement anew to repeat a batch");
        }
        long count = run.getAsLong();
        last = digest;
        return count;
    }

    private static HashCode digest(List<List<Datum>> rows, Client client) {
        Hasher hasher = Hashing.murmur3_128().newHasher().putLong(client.rollbacks.get());
        rows.forEach(row -> row.forEach(value -> hasher.putUnencodedChars(value.toString())));
        return hasher.hash();
    }
}
