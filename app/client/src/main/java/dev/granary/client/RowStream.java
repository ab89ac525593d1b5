package dev.granary.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.granary.model.error.Cancellation;
import java.io.EOFException;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Map;
import java.util.Objects;
import okhttp3.Call;
import okhttp3.Response;
import okio.BufferedSource;

/** The bytes of an Arrow IPC stream as they arrive. Every failure is a {@link GranaryException}. */
public final class RowStream implements AutoCloseable {
    private final Response response;
    private final BufferedSource source;
    private final Cancellation.Registration onCancel;

    private RowStream(Response response, Cancellation.Registration onCancel) {
        this.response = response;
        this.source = Objects.requireNonNull(response.body()).source();
        this.onCancel = onCancel;
    }

    static RowStream open(Call call, Cancellation cancellation) {
        Cancellation.Registration onCancel = cancellation.onCancel(call::cancel);
        try {
            Response response = call.execute();
            if (response.isSuccessful()) {
                return new RowStream(response, onCancel);
            }
            try (onCancel;
                    response) {
                ResponseReader.read(Objects.requireNonNull(response.body()).byteStream(), new ResultCollector());
                throw new IOException("Status " + response.code());
            }
        } catch (IOException failure) {
            onCancel.close();
            throw GranaryClient.unavailable(call.request().url(), failure);
        }
    }

    /** Reads exactly this many bytes. The reader always knows that they are due, so an end means that the stream was cut. */
    public void read(byte[] target, int length) {
        try {
            for (int filled = 0; filled < length; ) {
                int count = source.read(target, filled, length - filled);
                if (count < 0) {
                    throwTrailingError();
                    throw new EOFException();
                }
                filled += count;
            }
        } catch (IOException failure) {
            throw GranaryClient.unavailable(response.request().url(), failure);
        }
    }

    private void throwTrailingError() throws IOException {
        String[] error =
                Objects.toString(response.trailers().get("Granary-Error"), "").split(" ", 2);
        if (error.length == 2) {
            throw ResponseReader.error(Map.of("code", error[0], "message", URLDecoder.decode(error[1], UTF_8)));
        }
    }

    @Override
    public void close() {
        onCancel.close();
        response.close();
    }
}
