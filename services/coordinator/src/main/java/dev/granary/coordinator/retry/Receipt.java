package dev.granary.coordinator.retry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.model.encryption.SealedText;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * What the redo keeps with each commit of a request that has an idempotency key.
 *
 * @param attempt tells this commit from that of a duplicate with the same id
 * @param outcomes of the statements that this commit settles, following those of the request's earlier commits
 */
record Receipt(int version, String fingerprint, String attempt, List<Outcome> outcomes) {
    static final int VERSION = 1;
    /** Holds a receipt of the first version, encrypted. */
    private static final int SEALED_VERSION = 2;

    private static final ObjectMapper JSON = new ObjectMapper();

    record Sealed(int version, SealedText receipt) {}

    static Receipt parse(String text, WarehouseKeys keys) {
        try {
            JsonNode tree = JSON.readTree(text);
            if (tree.path("version").asInt() == SEALED_VERSION) {
                return parse(keys.unseal(JSON.treeToValue(tree, Sealed.class).receipt()), keys);
            } else if (tree.path("version").asInt() != VERSION) {
                throw new GranaryException(
                        ErrorCode.IDEMPOTENCY_KEY_REUSED, "The Idempotency-Key was used by a newer version of Granary");
            }
            return JSON.treeToValue(tree, Receipt.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Its rows may be from an encrypted table, and its fingerprint would confirm a guess at the request's values. */
    String text(WarehouseKeys keys) {
        if (!keys.areInUse()) {
            return json(this);
        }
        try {
            return json(new Sealed(SEALED_VERSION, keys.seal(json(this))));
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.KEY_UNAVAILABLE) {
                throw failure;
            }
            // Tables that are not encrypted go on without the key.
            return json(new Receipt(
                    version,
                    fingerprint,
                    attempt,
                    outcomes.stream().map(Outcome::withoutRows).toList()));
        }
    }

    private static String json(Object value) {
        try {
            return JSON.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
