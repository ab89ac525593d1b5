package dev.granary.coordinator.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.coordinator.auth.Origin;
import dev.granary.coordinator.result.JsonWriter;
import dev.granary.coordinator.result.ResultWriter;
import dev.granary.coordinator.result.Sink;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.HttpException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One HTTP request and its response, as a worker thread sees them. */
final class Exchange implements Sink {
    static final Duration STALL_LIMIT = Duration.ofMinutes(10);

    private static final Logger LOG = Logger.getLogger(Exchange.class);

    private static final long CANCELLED_STALL_MILLIS = 500;

    private final RoutingContext context;
    private final HttpServerResponse response;
    private final Cancellation cancellation = new Cancellation();
    private final RequestBody body;
    private Format format = Format.JSON;
    private @Nullable ResultWriter writer;
    private Future<Void> lastPart = Future.succeededFuture();

    /** Must be made on the request's event loop. */
    Exchange(RoutingContext context) {
        this.context = context;
        this.response = context.response();
        this.body = new RequestBody(context.request(), cancellation);
        context.addEndHandler(outcome -> {
            if (outcome.failed()) {
                cancellation.cancel();
            }
        });
    }

    RoutingContext context() {
        return context;
    }

    /** Cancelled when the client goes away. */
    Cancellation cancellation() {
        return cancellation;
    }

    Origin origin() {
        return new Origin(
                context.request().remoteAddress().host(), context.request().connection());
    }

    RequestBody body() {
        return body;
    }

    @Nullable
    String header(String name) {
        return context.request().getHeader(name);
    }

    Map<String, String> queryParameters() {
        MultiMap query;
        try {
            query = context.queryParams();
        } catch (HttpException malformed) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "The URL's query is malformed; write % as %25");
        }
        Map<String, String> parameters = new HashMap<>();
        for (Map.Entry<String, String> given : query) {
            if (parameters.put(given.getKey(), given.getValue()) != null) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST, "The query parameter " + given.getKey() + " is given twice");
            }
        }
        return parameters;
    }

    /** Settles the format of the response. From here on, errors go through the writer too. */
    ResultWriter results(Format chosen, boolean forSpreadsheet) {
        format = chosen;
        writer = chosen.writer(this, forSpreadsheet);
        return writer;
    }

    void reply(int status, @Nullable JsonObject content) {
        response.setStatusCode(status);
        byte[] bytes = content == null ? new byte[0] : (content.encode() + "\n").getBytes(UTF_8);
        end(bytes, bytes.length);
    }

    /** Answers with a file's bytes. A failure breaks the response off, so that a part never looks whole. */
    void sendFile(InputStream content, long length) throws IOException {
        putHeaders()
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/octet-stream")
                .putHeader(HttpHeaders.CONTENT_LENGTH, Long.toString(length));
        body.discard();
        byte[] part = new byte[ResultWriter.PART_BYTES];
        try {
            for (int count; (count = content.readNBytes(part, 0, part.length)) > 0; ) {
                awaitLastPart();
                lastPart = response.write(copy(part, count));
            }
        } catch (IOException | RuntimeException failure) {
            abort();
            throw failure;
        }
        response.end();
    }

    void fail(Throwable failure) {
        GranaryException error = GranaryException.from(failure);
        if (error.code().fault() == ErrorCode.Fault.INTERNAL) {
            LOG.error("A request failed", failure);
        }
        if (!response.ended()) {
            (writer != null ? writer : new JsonWriter(this)).fail(error);
        }
    }

    @Override
    public void send(byte[] bytes, int length) {
        if (!response.headWritten()) {
            if (context.request().version() == HttpVersion.HTTP_1_0 && format != Format.JSON) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST,
                        "A large CSV or Arrow result needs HTTP/1.1, where a client can tell whether it is whole");
            }
            putHeaders().setChunked(true);
        }
        awaitLastPart();
        lastPart = response.write(copy(bytes, length));
    }

    @Override
    public void end(byte[] bytes, int length) {
        boolean bodyNeverComes = body.awaitsContinue();
        if (!response.headWritten()) {
            putHeaders();
            if (bodyNeverComes) {
                response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
            }
        }
        body.discard();
        Future<Void> sent = response.end(copy(bytes, length));
        if (bodyNeverComes) {
            sent.onComplete(outcome -> context.request().connection().close());
        }
    }

    @Override
    public void refuse(GranaryException error, byte[] bytes, int length) {
        format = Format.JSON;
        response.setStatusCode(statusOf(error.code()));
        Duration wait = error.retryAfter();
        if (wait != null) {
            response.putHeader(HttpHeaders.RETRY_AFTER, Long.toString(wait.toSeconds()));
        }
        if (response.getStatusCode() == 401) {
            response.putHeader("WWW-Authenticate", "Basic realm=\"Granary\", charset=\"UTF-8\"");
        }
        end(bytes, length);
    }

    @Override
    public void abort() {
        // Resetting the response would tell no handler, so a graceful stop would wait for this request for ever.
        if (!response.ended()) {
            context.request().connection().close();
        }
    }

    @Override
    public void describe(String name, String value) {
        if (!response.headWritten()) {
            response.putHeader(name, value);
        } else if (context.request().headers().contains("TE", "trailers", true)) {
            // Some clients, the JDK's among them, fail on trailers that they did not ask for.
            response.putTrailer(name, value);
        }
    }

    private HttpServerResponse putHeaders() {
        return response.putHeader(HttpHeaders.CONTENT_TYPE, format.contentType())
                .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
                .putHeader("X-Content-Type-Options", "nosniff");
    }

    /** With one part on its way while the next is written, memory is bounded and the socket stays busy. */
    @SuppressWarnings("FutureReturnValueIgnored") // orTimeout returns the same future.
    private void awaitLastPart() {
        CompletableFuture<Void> sent = lastPart.toCompletionStage().toCompletableFuture();
        // A client that is still reading gets to hear why its statement was stopped.
        try (Cancellation.Registration ignored =
                cancellation.onCancel(() -> sent.orTimeout(CANCELLED_STALL_MILLIS, TimeUnit.MILLISECONDS))) {
            Uninterruptibles.getUninterruptibly(sent, STALL_LIMIT);
        } catch (ExecutionException | TimeoutException e) {
            abort();
            throw new GranaryException(ErrorCode.CANCELLED, "The client stopped reading the response", e);
        }
        cancellation.throwIfCancelled();
    }

    private static Buffer copy(byte[] bytes, int length) {
        return Buffer.buffer(length).appendBytes(bytes, 0, length);
    }

    private static int statusOf(ErrorCode code) {
        return switch (code) {
            case NOT_AUTHENTICATED, ACCOUNT_LOCKED -> 401;
            case CROSS_SITE_REQUEST, INSUFFICIENT_PRIVILEGES, NO_CREATE_SESSION, POLICY_VIOLATED -> 403;
            case UNKNOWN_PATH, JOB_NOT_FOUND -> 404;
            case METHOD_NOT_ALLOWED -> 405;
            case NOT_ACCEPTABLE -> 406;
            case SESSION_LOST -> 410;
            case REQUEST_TOO_LARGE -> 413;
            case UNSUPPORTED_MEDIA_TYPE -> 415;
            case IDEMPOTENCY_KEY_REUSED -> 422;
            case TOO_MANY_GUESSES -> 429;
            default ->
                switch (code.fault()) {
                    case USER -> 400;
                    case CONFLICT -> 409;
                    case INTERNAL -> 500;
                    case UNAVAILABLE -> 503;
                };
        };
    }
}
