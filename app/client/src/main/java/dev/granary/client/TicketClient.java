package dev.granary.client;

import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Takes tickets to cells. It holds no other credential. */
public final class TicketClient implements AutoCloseable {
    /**
     * Leave to read a split on one cell.
     *
     * @param url empty for the coordinator's own
     */
    public record Ticket(String cell, String url, String sealed) {
        /** Whoever has the sealed part can read the rows. */
        @Override
        public String toString() {
            return cell;
        }
    }

    private final URI coordinator;
    private final @Nullable Authorities authorities;
    private final ConnectionPool connections = new ConnectionPool(256, 1, TimeUnit.MINUTES);
    private final Map<String, OkHttpClient> byScheme = new ConcurrentHashMap<>();

    /** With null authorities, the JDK's vouch for HTTPS. */
    public TicketClient(URI coordinator, @Nullable Authorities authorities) {
        this.coordinator = coordinator;
        this.authorities = authorities;
    }

    /** The read fails if the cell is silent for longer than the patience. */
    public RowStream redeem(Ticket ticket, Duration patience, Cancellation cancellation) {
        URI url = ticket.url.isEmpty() ? coordinator : URI.create(ticket.url);
        if (coordinator.getScheme().equals("https") && !url.getScheme().equals("https")) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "The coordinator speaks HTTPS, but cell %s would send its rows in the clear from %s"
                            .formatted(ticket.cell, url));
        }
        Request request = new Request.Builder()
                .url(HttpUrl.get(url.toString())
                        .newBuilder()
                        .addPathSegment("tickets")
                        .build())
                .post(RequestBody.create(Base64.getDecoder().decode(ticket.sealed)))
                .build();
        OkHttpClient http = byScheme.computeIfAbsent(
                url.getScheme(),
                scheme -> GranaryClient.httpFor(url, authorities)
                        .newBuilder()
                        .protocols(List.of(Protocol.HTTP_1_1))
                        .connectionPool(connections)
                        .retryOnConnectionFailure(true)
                        .build());
        return RowStream.open(
                http.newBuilder()
                        .readTimeout(patience)
                        .writeTimeout(patience)
                        .build()
                        .newCall(request),
                cancellation);
    }

    @Override
    public void close() {
        connections.evictAll();
    }
}
