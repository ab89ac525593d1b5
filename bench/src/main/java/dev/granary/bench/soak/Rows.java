package dev.granary.bench.soak;

import dev.granary.client.GranaryClient;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.math.BigDecimal;
import java.util.List;

/** Answers that are all whole numbers. */
final class Rows {
    private Rows() {}

    static List<List<Long>> of(GranaryClient client, String query) {
        return client.query(query).rows().stream()
                .map(row -> row.stream()
                        .map(value -> value instanceof BigDecimal number ? number.longValueExact() : Long.MIN_VALUE)
                        .toList())
                .toList();
    }

    static void require(String query, List<List<Long>> rows, List<List<Long>> expected) {
        for (int i = 0; i < Math.max(rows.size(), expected.size()); i++) {
            Object got = i < rows.size() ? rows.get(i) : "nothing";
            Object due = i < expected.size() ? expected.get(i) : "nothing";
            if (!got.equals(due)) {
                throw wrong("%s gave %s for %s, in row %d".formatted(query, got, due, i + 1));
            }
        }
    }

    static GranaryException wrong(String how) {
        return new GranaryException(ErrorCode.INTERNAL_ERROR, "Wrong answer: " + how);
    }
}
