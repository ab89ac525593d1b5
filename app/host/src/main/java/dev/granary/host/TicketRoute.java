package dev.granary.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.cell.TicketDesk;
import dev.granary.protocol.cell.TicketKey;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** {@code POST /tickets}, which takes a ticket and no other credential, and answers with its rows. */
public final class TicketRoute implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(TicketRoute.class.getName());
    private static final String ERROR_TRAILER = "Granary-Error";
    private static final int MAX_TRAILER_LENGTH = 500;
    private static final int MAX_READS = 256;
    private static final int MAX_WAITING_READS = 10_000;
    /** Anyone can send bytes that are not yet known to be a ticket. */
    private static final long MAX_HELD_BYTES = 32 << 20;

    private static final Duration STALL_LIMIT = Duration.ofMinutes(10);

    private final TicketDesk desk;
    private final AtomicLong heldBytes = new AtomicLong();
    private final ThreadPoolExecutor workers = new ThreadPoolExecutor(
            MAX_READS,
            MAX_READS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(MAX_WAITING_READS),
            new ThreadFactoryBuilder()
                    .setNameFormat("granary-ticket-%d")
                    .setDaemon(true)
                    .build());

    public TicketRoute(Router router, TicketDesk desk) {
        this.desk = desk;
        workers.allowCoreThreadTimeOut(true);
        router.post("/tickets").handler(context -> new Read(context).begin());
    }

    @Override
    public void close() {
        workers.shutdownNow();
    }

    private final class Read implements Runnable {
        private final RoutingContext context;
        private final HttpServerResponse response;
        private final Cancellation cancellation = new Cancellation();
        private final Buffer ticket = Buffer.buffer();
        private @Nullable GranaryException refusal;
        private Future<Void> lastPart = Future.succeededFuture();

        Read(RoutingContext context) {
            this.context = context;
            this.response = context.response();
        }

        void begin() {
            context.addEndHandler(outcome -> {
                heldBytes.addAndGet(-ticket.length());
                if (outcome.failed()) {
                    cancellation.cancel();
                    workers.remove(this);
                }
            });
            if (context.request().isEnded()) {
                dispatch();
            } else {
                context.request()
                        .handler(this::arrived)
                        .endHandler(end -> dispatch())
                        .resume();
            }
        }

        private void arrived(Buffer part) {
            if (refusal != null || cancellation.isCancelled()) {
                return;
            } else if (ticket.length() + part.length() > TicketKey.MAX_TICKET_BYTES) {
                refusal = new GranaryException(ErrorCode.NOT_AUTHENTICATED, "No ticket is over 8 MiB");
            } else if (heldBytes.get() > MAX_HELD_BYTES) {
                refusal = busy();
            } else {
                heldBytes.addAndGet(part.length());
                ticket.appendBuffer(part);
            }
        }

        private void dispatch() {
            if (refusal != null) {
                fail(refusal);
                return;
            }
            try {
                workers.execute(this);
            } catch (RejectedExecutionException full) {
                fail(busy());
            }
        }

        @Override
        public void run() {
            try {
                desk.redeem(ticket.getBytes(), this::send, cancellation);
                response.end();
            } catch (RuntimeException | Error failure) {
                GranaryException error = GranaryException.from(failure);
                if (error.code().fault() == ErrorCode.Fault.INTERNAL && !cancellation.isCancelled()) {
                    LOG.log(Level.SEVERE, "A ticket's read failed", failure);
                }
                fail(error);
            }
        }

        /** With one part on its way while the next is made, memory is bounded and the socket stays busy. */
        private void send(ByteString part) {
            if (!response.headWritten()) {
                response.setChunked(true)
                        .putHeader(HttpHeaders.CONTENT_TYPE, "application/vnd.apache.arrow.stream")
                        .putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
            }
            Buffer bytes = Buffer.buffer(part.size()).setBytes(0, part.asReadOnlyByteBuffer());
            try {
                Uninterruptibles.getUninterruptibly(lastPart.toCompletionStage().toCompletableFuture(), STALL_LIMIT);
            } catch (ExecutionException | TimeoutException gone) {
                context.request().connection().close();
                throw new GranaryException(ErrorCode.CANCELLED, "The ticket's holder stopped reading", gone);
            }
            lastPart = response.write(bytes);
        }

        private void fail(GranaryException error) {
            if (response.closed()) {
                return;
            } else if (response.headWritten()) {
                String message = Ascii.truncate(error.getMessage(), MAX_TRAILER_LENGTH, "...");
                response.putTrailer(ERROR_TRAILER, error.code() + " " + URLEncoder.encode(message, UTF_8))
                        .end();
                return;
            }
            int status = switch (error.code().fault()) {
                case USER, CONFLICT -> error.code() == ErrorCode.NOT_AUTHENTICATED ? 403 : 400;
                case UNAVAILABLE -> 503;
                case INTERNAL -> 500;
            };
            response.setStatusCode(status)
                    .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                    .end(JsonObject.of(
                                    "error", JsonObject.of("code", error.code().name(), "message", error.getMessage()))
                            .encode());
        }
    }

    private static GranaryException busy() {
        return new GranaryException(ErrorCode.UNAVAILABLE, "The cell is serving too many tickets at once");
    }
}
