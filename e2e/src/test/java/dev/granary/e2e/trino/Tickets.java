package dev.granary.e2e.trino;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.ServerProcess;
import dev.granary.client.SnapshotClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;

/** Redeems tickets as a worker does, with no credential, and reads the rows with Arrow's own reader. */
final class Tickets {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Tickets() {}

    /** The first ticket of each split. */
    static List<byte[]> issued(SnapshotClient snapshot, String query) {
        return snapshot.split(query, OptionalLong.empty()).orElseThrow().stream()
                .map(split -> Base64.getDecoder().decode(split.tickets().get(0).sealed()))
                .toList();
    }

    static HttpResponse<byte[]> redeem(ServerProcess server, byte[] ticket) {
        HttpRequest request = HttpRequest.newBuilder(server.url().resolve("/tickets"))
                .POST(HttpRequest.BodyPublishers.ofByteArray(ticket))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()).join();
    }

    static String refusal(ServerProcess server, byte[] ticket) {
        HttpResponse<byte[]> response = redeem(server, ticket);
        assertThat(response.statusCode()).isEqualTo(403);
        return new String(response.body(), UTF_8);
    }

    /** The values of the first column, which are whole numbers, in order. */
    static long[] numbers(ServerProcess server, List<byte[]> tickets) {
        LongStream.Builder values = LongStream.builder();
        for (byte[] ticket : tickets) {
            HttpResponse<byte[]> response = redeem(server, ticket);
            assertThat(response.statusCode())
                    .as(() -> new String(response.body(), UTF_8))
                    .isEqualTo(200);
            try (BufferAllocator allocator = new RootAllocator();
                    ArrowStreamReader rows =
                            new ArrowStreamReader(new ByteArrayInputStream(response.body()), allocator)) {
                while (rows.loadNextBatch()) {
                    FieldVector first = rows.getVectorSchemaRoot().getVector(0);
                    for (int row = 0; row < first.getValueCount(); row++) {
                        values.add(((Number) first.getObject(row)).longValue());
                    }
                }
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        return values.build().sorted().toArray();
    }
}
