package dev.granary.protocol.codec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Model records as they are stored and sent: JSON of the form {@code {"format": 1, "value": ...}}. */
public final class ModelCodec {
    /** Raise it with any change that an older Granary could not read. */
    public static final int FORMAT = 3;

    private static final int FORMAT_OFFSET = "{\"format\":".length();

    private static final ObjectMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    // Whatever was written must be readable again.
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNameLength(Integer.MAX_VALUE)
                            .maxNumberLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .addModule(new ModelModule())
            .build();

    private ModelCodec() {}

    /** In the oldest format that can hold the value, so that services can be upgraded one at a time. */
    public static ByteString encode(Object value) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int format;
        try (FormatFinder json = new FormatFinder(MAPPER.createGenerator(out))) {
            json.writeStartObject();
            json.writeNumberField("format", 0);
            json.writeFieldName("value");
            MAPPER.writeValue(json, value);
            json.writeEndObject();
            format = json.format();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        byte[] bytes = out.toByteArray();
        bytes[FORMAT_OFFSET] = (byte) Character.forDigit(format, 10);
        return UnsafeByteOperations.unsafeWrap(bytes);
    }

    public static <T> T decode(ByteString bytes, Class<T> type) {
        try (JsonParser json = MAPPER.createParser(bytes.newInput())) {
            json.nextToken();
            expectField(json, "format");
            int format = json.getIntValue();
            if (format > FORMAT) {
                throw new GranaryException(
                        ErrorCode.INVALID_CONFIGURATION,
                        "A newer Granary wrote this record in format %d, and this one reads up to format %d; upgrade it"
                                .formatted(format, FORMAT));
            }
            expectField(json, "value");
            return MAPPER.readValue(json, type);
        } catch (IOException failure) {
            throw new GranaryException(
                    ErrorCode.STORAGE_FAILURE,
                    "A record of kind " + type.getSimpleName() + " is damaged, and cannot be read",
                    failure);
        }
    }

    private static void expectField(JsonParser json, String name) throws IOException {
        if (!name.equals(json.nextFieldName())) {
            throw new IOException("Expected the field " + name);
        }
        json.nextToken();
    }
}
