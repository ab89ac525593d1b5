package dev.granary.protocol.codec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.encryption.Seal;
import dev.granary.model.encryption.SealedText;
import dev.granary.model.segment.Box;
import dev.granary.model.segment.BoxedColumns;
import java.util.Set;

/** A record must have every field, but for those that came after format 1. They are left out where they are null. */
final class OptionalFields extends NopAnnotationIntrospector {
    private static final long serialVersionUID = 1;
    private static final Set<Class<?>> TYPES = Set.of(
            Box.class,
            BoxedColumns.class,
            DataKey.class,
            DataKey.Origin.class,
            Encryption.class,
            KeyRing.class,
            Seal.class,
            SealedText.class);

    @Override
    public Boolean hasRequiredMarker(AnnotatedMember field) {
        return !TYPES.contains(field.getRawType());
    }

    @Override
    public JsonInclude.Value findPropertyInclusion(Annotated field) {
        return field instanceof AnnotatedMember && TYPES.contains(field.getRawType())
                ? JsonInclude.Value.empty().withValueInclusion(JsonInclude.Include.NON_NULL)
                : JsonInclude.Value.empty();
    }
}
