package dev.granary.protocol.codec;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Precondition;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.type.Datum;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/** Teaches Jackson the model, which carries no annotations. */
final class ModelModule extends SimpleModule {
    private static final long serialVersionUID = 1;

    ModelModule() {
        for (Class<?> family : List.of(Change.class, Precondition.class, Fragment.Part.class, CatalogObject.class)) {
            setMixInAnnotation(family, Named.class);
            // A member's simple name is part of the format, like its fields' names; the golden files hold both still.
            membersOf(family).forEach(member -> registerSubtypes(new NamedType(member, member.getSimpleName())));
        }
        addSerializer(Datum.class, new DatumJson.Writer());
        addDeserializer(Datum.class, new DatumJson.Reader());
        addSerializer(DeletionVector.class, new VectorWriter());
        addDeserializer(DeletionVector.class, new VectorReader());
        addSerializer(BigDecimal.class, ToStringSerializer.instance);
        addKeySerializer(ObjectName.class, new NameKeyWriter());
        addKeyDeserializer(ObjectName.class, new NameKeyReader());
    }

    /** The records of a sealed family, through any interfaces that group them. */
    static Stream<Class<?>> membersOf(Class<?> family) {
        return family.isInterface()
                ? Stream.of(family.getPermittedSubclasses()).flatMap(ModelModule::membersOf)
                : Stream.of(family);
    }

    @Override
    public void setupModule(SetupContext context) {
        super.setupModule(context);
        context.insertAnnotationIntrospector(new OptionalFields());
        context.addDeserializers(new PersistentCollections());
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
    private interface Named {}

    /** Roaring's portable format in Base64, or nothing for no rows. */
    private static final class VectorWriter extends JsonSerializer<DeletionVector> {
        @Override
        public void serialize(DeletionVector vector, JsonGenerator json, SerializerProvider provider)
                throws IOException {
            json.writeBinary(vector.isEmpty() ? new byte[0] : vector.encode());
        }
    }

    private static final class VectorReader extends JsonDeserializer<DeletionVector> {
        @Override
        public DeletionVector deserialize(JsonParser json, DeserializationContext context) throws IOException {
            byte[] encoded = json.getBinaryValue();
            return encoded.length == 0 ? DeletionVector.NONE : DeletionVector.decode(ByteBuffer.wrap(encoded), true);
        }
    }

    /** Either part may hold any character, so the key starts with the schema's length: {@code 5:ADMIN.SALES}. */
    private static final class NameKeyWriter extends JsonSerializer<ObjectName> {
        @Override
        public void serialize(ObjectName name, JsonGenerator json, SerializerProvider provider) throws IOException {
            json.writeFieldName(name.schema().length() + ":" + name.schema() + "." + name.name());
        }
    }

    private static final class NameKeyReader extends KeyDeserializer {
        @Override
        public ObjectName deserializeKey(String key, DeserializationContext context) {
            int colon = key.indexOf(':');
            int dot = colon + 1 + Integer.parseInt(key.substring(0, colon));
            return new ObjectName(key.substring(colon + 1, dot), key.substring(dot + 1));
        }
    }
}
