package cbc.runs

import com.google.gson.JsonObject
import com.google.gson.JsonParseException
import com.google.gson.JsonParser

/** An object in a line of `cbc --stream`. Fields are read leniently, since a later cbc may add or omit some. */
class Event private constructor(private val json: JsonObject) {
    fun text(key: String): String? = json[key]?.takeIf { it.isJsonPrimitive }?.asString

    fun number(key: String): Int? = text(key)?.toIntOrNull()

    fun part(key: String): Event? = (json[key] as? JsonObject)?.let(::Event)

    fun parts(key: String): List<Event> =
        json[key]?.takeIf { it.isJsonArray }?.asJsonArray?.filterIsInstance<JsonObject>()?.map(::Event).orEmpty()

    companion object {
        /** Null for a line that is no event, such as one that a version manager prints. */
        fun parse(line: String): Event? =
            try {
                (JsonParser.parseString(line) as? JsonObject)?.let(::Event)?.takeIf { it.text("type") != null }
            } catch (_: JsonParseException) {
                null
            }
    }
}
