//! The current weather, from Open-Meteo. It shows how little a new tool takes.

use std::time::Duration;

use reqwest::Url;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Fact;
use crate::agent::Registry;
use crate::error::{Refusal, Result, refuse};
use crate::http_client;
use crate::values::text;

pub const GEOCODING_URL: &str = "https://geocoding-api.open-meteo.com";
pub const WEATHER_URL: &str = "https://api.open-meteo.com";
const TIMEOUT: Duration = Duration::from_secs(10);

/// The postal codes of the states of the USA, but for those that are their initials.
const STATES: &str = "al alabama|ak alaska|az arizona|ar arkansas|ca california|co colorado|ct connecticut|de delaware|\
    dc district of columbia|fl florida|ga georgia|hi hawaii|id idaho|il illinois|in indiana|ia iowa|ks kansas|ky kentucky|\
    la louisiana|me maine|md maryland|ma massachusetts|mi michigan|mn minnesota|ms mississippi|mo missouri|mt montana|\
    ne nebraska|nv nevada|oh ohio|ok oklahoma|or oregon|pa pennsylvania|tn tennessee|tx texas|ut utah|vt vermont|\
    va virginia|wa washington|wi wisconsin|wy wyoming";

#[derive(Clone)]
pub struct Servers {
    pub geocoding: Url,
    pub weather: Url,
}

#[derive(Deserialize, JsonSchema)]
struct Where {
    /// A town, such as "Paris, France"
    #[serde(alias = "city")]
    location: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Weather {
    pub location: String,
    pub temperature_c: f64,
    pub conditions: Option<&'static str>,
    pub wind_kmh: Option<f64>,
    pub humidity_percent: Option<f64>,
    pub time: Option<String>,
}

#[derive(Deserialize)]
struct Places {
    #[serde(default)]
    results: Vec<Place>,
}

#[derive(Deserialize)]
struct Place {
    name: String,
    admin1: Option<String>,
    country: Option<String>,
    country_code: Option<String>,
    latitude: f64,
    longitude: f64,
}

#[derive(Deserialize)]
struct Forecast {
    current: Current,
}

#[derive(Deserialize)]
struct Current {
    time: Option<String>,
    temperature_2m: f64,
    wind_speed_10m: Option<f64>,
    relative_humidity_2m: Option<f64>,
    weather_code: Option<u8>,
}

pub fn add_to(tools: &mut Registry<Fact>, servers: Servers) {
    tools.read("weather", "The current weather in a place.", move |place| weather(servers.clone(), place));
}

async fn weather(servers: Servers, Where { location }: Where) -> Result<Fact> {
    let search = async |name: &str| -> Result<Vec<Place>> {
        let query = [("name", name.trim()), ("count", "10"), ("format", "json")];
        Ok(get::<Places>(&servers.geocoding, "/v1/search", &query).await?.results)
    };
    let (name, qualifiers) = location.split_once(',').unwrap_or((&location, ""));
    let fits = |place: &&Place| {
        let regions: Vec<String> = [&place.admin1, &place.country, &place.country_code]
            .into_iter()
            .flatten()
            .map(|part| text::fold(part))
            .collect();
        let initials = |region: &str| text::words(region).filter_map(|word| word.chars().next()).collect::<String>();
        let is_named = |typed: &str| {
            let state = STATES.split('|').find_map(|state| state.strip_prefix(typed)?.strip_prefix(' '));
            let names = |region: &String| region == typed || Some(region.as_str()) == state;
            regions.iter().any(|region| names(region) || initials(region) == typed.replace("usa", "us"))
        };
        qualifiers.split(',').map(text::fold).all(|typed| typed.is_empty() || is_named(&typed))
    };
    // The service knows some qualifiers. Where it doesn't, it is sent the first part, and the rest chooses.
    let mut places = search(&location).await?;
    let is_known_code = !places.is_empty() && qualifiers.trim().len() <= 3;
    if places.is_empty() && !qualifiers.is_empty() {
        places = search(name).await?;
    }
    let Some(place) = places.iter().find(fits).or(places.first().filter(|_| is_known_code)) else {
        refuse!(not_found, "unknown_place", "No place called \"{}\" was found.", text::excerpt(&location, 80));
    };
    let (latitude, longitude) = (place.latitude.to_string(), place.longitude.to_string());
    let fields = "temperature_2m,wind_speed_10m,relative_humidity_2m,weather_code";
    let Forecast { current } = get(
        &servers.weather,
        "/v1/forecast",
        &[("latitude", &latitude), ("longitude", &longitude), ("current", fields)],
    )
    .await?;
    Ok(Fact::Weather(Weather {
        location: [Some(&place.name), place.admin1.as_ref(), place.country.as_ref()]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join(", "),
        temperature_c: current.temperature_2m,
        conditions: current.weather_code.and_then(conditions),
        wind_kmh: current.wind_speed_10m,
        humidity_percent: current.relative_humidity_2m,
        time: current.time,
    }))
}

/// A server may be given by its origin, or by the whole address of the endpoint.
async fn get<T: serde::de::DeserializeOwned>(server: &Url, path: &str, query: &[(&str, &str)]) -> Result<T> {
    let mut url = server.clone();
    url.set_path(&format!(
        "{}{path}",
        server.path().trim_end_matches('/').trim_end_matches(path).trim_end_matches("/v1")
    ));
    url.query_pairs_mut().extend_pairs(query);
    let unavailable = |error: anyhow::Error| {
        Refusal::conflict(
            "weather_unavailable",
            format!("The weather service could not be asked: {}.", error.root_cause()),
        )
    };
    Ok(http_client::get_json(url.as_str(), TIMEOUT).await.map_err(unavailable)?)
}

/// The groups of the WMO's weather codes.
fn conditions(code: u8) -> Option<&'static str> {
    Some(match code {
        0 => "clear",
        1 | 2 => "partly cloudy",
        3 => "overcast",
        45 | 48 => "fog",
        51..=57 => "drizzle",
        61..=67 | 80..=82 => "rain",
        71..=77 | 85 | 86 => "snow",
        95..=99 => "thunderstorms",
        _ => return None,
    })
}
