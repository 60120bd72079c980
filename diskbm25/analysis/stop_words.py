"""Each language's stop words, folded. They are kept here so that an index gets the same ones on every Python.

The English ones are Lucene's. The others are from release 2025.11.4 of the stop-words package, under the licence below.
Its Danish, Dutch, German and Norwegian lists hold function words alone. The rest run on to words such as "tiempo" and
"человек", which could then never be found, so only their shortest words are here. Words that also name things, such as
"Weg" and "été", are left out. Keeping a common word costs little, since its idf is low.
"""

# Copyright (c) 2014, Alireza Savand, Contributors
# All rights reserved.
#
# Redistribution and use in source and binary forms, with or without
# modification, are permitted provided that the following conditions are met:
#
# * Redistributions of source code must retain the above copyright notice, this
#   list of conditions and the following disclaimer.
#
# * Redistributions in binary form must reproduce the above copyright notice,
#   this list of conditions and the following disclaimer in the documentation
#   and/or other materials provided with the distribution.
#
# * Neither the name of the {organization} nor the names of its
#   contributors may be used to endorse or promote products derived from
#   this software without specific prior written permission.
#
# THIS SOFTWARE IS PROVIDED BY THE COPYRIGHT HOLDERS AND CONTRIBUTORS "AS IS"
# AND ANY EXPRESS OR IMPLIED WARRANTIES, INCLUDING, BUT NOT LIMITED TO, THE
# IMPLIED WARRANTIES OF MERCHANTABILITY AND FITNESS FOR A PARTICULAR PURPOSE ARE
# DISCLAIMED. IN NO EVENT SHALL THE COPYRIGHT HOLDER OR CONTRIBUTORS BE LIABLE
# FOR ANY DIRECT, INDIRECT, INCIDENTAL, SPECIAL, EXEMPLARY, OR CONSEQUENTIAL
# DAMAGES (INCLUDING, BUT NOT LIMITED TO, PROCUREMENT OF SUBSTITUTE GOODS OR
# SERVICES; LOSS OF USE, DATA, OR PROFITS; OR BUSINESS INTERRUPTION) HOWEVER
# CAUSED AND ON ANY THEORY OF LIABILITY, WHETHER IN CONTRACT, STRICT LIABILITY,
# OR TORT (INCLUDING NEGLIGENCE OR OTHERWISE) ARISING IN ANY WAY OUT OF THE USE
# OF THIS SOFTWARE, EVEN IF ADVISED OF THE POSSIBILITY OF SUCH DAMAGE.

STOP_WORDS = {
    "arabic": """
        ، أ ا اف ان او اي ب بن به تم ثم ضد عن ـ ف فى في قد كل لا لم لن له ما مع من هو هي و و6
    """,
    "catalan": """
        a amb ans bé com de des el els en ens era es ets fa fan fas fem fer feu fi i jo la les meu o on per puc que qui
        què sap ser seu si soc som te teu tot un una uns va van és ús
    """,
    "czech": """
        a aby aj ale ani ano asi az až bez by byl bys byt být ci co coz což do dva dvě dál ho i jak jde je jej jen ji
        jiz již jsi já jí jím k kam kde kdo kdy ke ku ma me mi mit mně muj my má mám máš mé mí mít mě můj na nad nam nas
        ne nez než nic ná nám nás náš ní ním ně o od ode on ona oni ono ony osm pak po pod pri pro pta pět při re s se
        si smí sta sto sté sve své ta tak tam te ted ten ti tim to tom tu tvá tvé ty tím tě tři u uz už v vam vas ve vy
        vám vás váš z za zač zda zde ze či že
    """,
    "danish": """
        ad af alle alt anden at blev blive bliver da de dem den denne der deres det dette dig din disse dog du efter
        eller en end er et for fra ham han hans har havde have hende hendes her hos hun hvad hvis hvor i ikke ind jeg
        jer jo kunne man mange med meget men mig min mine mit mod ned noget nogle nu når og også om op os over på selv
        sig sin sine sit skal skulle som sådan thi til ud under var vi vil ville vor være været
    """,
    "dutch": """
        aan af al alles als altijd andere ben bij daar dan dat de der deze die dit doch doen door dus een eens en er ge
        geen geweest had heb hebben heeft hem het hier hij hoe hun iemand iets ik in is ja je kan kon kunnen maar me
        meer men met mij mijn moet na naar niet niets nog nu of om omdat onder ons ook op over reeds te tegen toch toen
        tot u uit uw van veel voor want waren was wat we wel werd wezen wie wij wil worden wordt zal ze zei zelf zich
        zij zijn zo zonder zou
    """,
    "english": """
        a an and are as at be but by for if in into is it no not of on or such that the their then there these they this
        to was will with
    """,
    "finnish": """
        ei eli en eri esi et he hei hän ja jo joo jos kai kun luo me moi muu ne nuo nyt ohi ole oli oma on se sen taa
        tai te tuo vai voi yhä yli älä
    """,
    "french": """
        a ai aie ait as au aux c c. ca ca. car ce ces cet ci d de des du dès dù en es est et eu eue eus eut eux eût fus
        fut fût ici ie il ils im j je l la le les lez lui luy là lès m ma me mes moi mon n ne ni nos on ont ou où par
        pas peu qu que qui s sa se ses si soi son sur t ta te tes toi ton tu un une via vn vne vos vs vu y à ça ès
    """,
    "german": """
        aber alle allem allen aller alles als also am an ander andere anderem anderen anderer anderes anderm andern
        anders auch auf aus bei bin bis bist da dadurch daher damit dann darum das dass dasselbe dazu dein deine deinem
        deinen deiner deines dem demselben den denn denselben der derer derselbe derselben des deshalb desselben dessen
        dich die dies diese dieselbe dieselben diesem diesen dieser dieses dir doch dort du durch ein eine einem einen
        einer eines einig einige einigem einigen einiger einiges einmal er es etwas euch euer eure eurem euren eurer
        eures für gegen gewesen hab habe haben hat hatte hatten hattest hattet hier hin hinter ich ihm ihn ihnen ihr
        ihre ihrem ihren ihrer ihres im in indem ins ist ja jede jedem jeden jeder jedes jene jenem jenen jener jenes
        jetzt kann kannst kein keine keinem keinen keiner keines können könnt könnte machen man manche manchem manchen
        mancher manches mein meine meinem meinen meiner meines mich mir mit muss musst musste müssen müsst nach nachdem
        nein nicht nichts noch nun nur ob oder ohne sehr seid sein seine seinem seinen seiner seines selbst sich sie
        sind so solche solchem solchen solcher solches soll sollen sollst sollt sollte sondern sonst soweit sowie um und
        uns unser unsere unserem unseren unserer unseres unter viel vom von vor wann war waren warst warum was weil
        weiter weitere welche welchem welchen welcher welches wenn wer werde werden werdet weshalb wie wieder wieso will
        wir wird wirst wo woher wohin wollen wollte während zu zum zur zwar zwischen über
    """,
    "greek": """
        γάρ γα^ γε δ δέ δή δαί διά εἰ εἰσ καί μέν μή οἱ οὐ οὐκ οὖν σόσ σύ σύν τά τήν τί τίσ τε τι τισ τοί τοῦ τό τόν τῆι
        τῆσ τῶι τῶν ἀλλ ἀπό ἄν ἄρα ἐάν ἐγώ ἐκ ἐν ἐπί ἔτι ἡ ἤ ὁ ὅδε ὅσ ὅτι ὑπό ὡσ ὦ
    """,
    "hindi": """
        अत अभी आदि आप इन इस इसी इसे उन उस उसी उसे एक एवं एस ऐसे और कई कर कहा का कि किर किस की कुछ कुल के को कोई कौन गया
        जब जा जिन जिस जो तक तब तरह तिन तिस तुम तो था थी थे दो न नके ना ने पर पे फिर बनी बही बाद भी मगर मे में मैं यदि यह
        यही या यिह ये रहा रहे लिए व वह वुह वे संग सभी साथ साभ से सो ही हुआ हुई हुए है हैं हो
    """,
    "hungarian": """
        a aki ami az azt be bár de e egy el elõ ez ezt fel hát ide ill itt jól ki le meg mi mit már más még míg ne nem
        oda ott rá s sem sok te ti van át én és így õ õk ön úgy
    """,
    "indonesian": """
        ada aku apa dan di dia hal ia ini itu kan ke kok lah mau nah per pun se tak toh wah
    """,
    "italian": """
        a ad agl ai al all ben c ch che chi ci cio co coi col con cui d da dai dal de dei del di dov due duo e ed era
        eri ero et fai fra fu fui gia giu giù gli ha hai ho i il in io l la le lei li lo lui ma mai me mi mia mie mio ne
        nei nel no noi non o ogn oh ora oue ove pei pel per piu più poi puo pur qua qui s se sei si sia sta sto su sua
        sue sui sul suo sù tal te ti tra tre tu tua tue tuo un una uno va vai vi vn vna vno voi è
    """,
    "norwegian": """
        alle at av bare begge ble blei bli blir blitt både båe da de deg dei deim deira deires dem den denne der dere
        deres det dette di din disse ditt du dykk dykkar då eg ein eit eitt eller elles en enn er et ett etter for fordi
        fra før ha hadde han hans har hennar henne hennes her hjå ho hoe honom hoss hossen hun hva hvem hver hvilke
        hvilken hvis hvor hvordan hvorfor i ikke ikkje ingen ingi inkje inn inni ja jeg kan kom korleis korso kun kunne
        kva kvar kvarhelst kven kvi kvifor man mange me med medan meg meget mellom men mi min mine mitt mot mykje ned no
        noe noen noka noko nokon nokor nokre nå når og også om opp oss over på samme seg selv si sia sidan siden sin
        sine sitt sjøl skal skulle slik so som somme somt så sånn til um upp ut uten var vart varte ved vere verte vi
        vil ville vore vors vort vår være vært å
    """,
    "persian": """
        ! " # ( ) * , - . / : [ ] « » ، ؛ ؟ آخ آن آی ا از اش ام ان او اي ای ب با بر بس به بي بی ت تا تر تو ث ج جز ح خ خب
        د دا در ده دو ذ ر را ز س ش شد شش شو شی ص صد ض ط طي طی ظ ع عه غ ف فر ق كل كه ل م ما من مي می ن نه ه ها هر هم هی و
        وي وی يا يك ّه ٪ پ پس چ چت چه چو چی ژ ک کس کل کم کن که کو کی گ گه گو ی یا یه یک ﻿و
    """,
    "polish": """
        a aby ach acz aj ale ani aż bez bo by bym być był ci cię co coś czy dla do dwa gdy go i ich ile im iż ja jak je
        jej już ją kto ku lub ma mam mi mną moi mu my mój na nad nam nas nic nie nim nią niż no np o od ok on ona one
        oni ono oto po pod raz sam się są ta tak tam te tej ten też to tu ty tym tys tzw tę u w wam was we wie wy z za
        zaś ze że
    """,
    "portuguese": """
        a ali ao aos as até bem com da das de diz do dos e ela ele em era eu faz fez foi for fui hei há hão in ir irá já
        lhe mas me meu na nas nem no nos num não nós o os ou per por pra prà que quê se sem ser seu sob sou sua são só
        tal te tem ter teu tu tua tém têm um uma uns ver vos à às é
    """,
    "romanian": """
        a ai aia al ala ale alt am ar are as asa ati au azi b ba c ca cam cat ce cea cei cel ci cit cu cui cum d da dar
        dat de din ea ei el ele era eu f fi fie h i ia iar ii il imi in isi iti j k l la le li lor lui m ma mai mi n ne
        ni noi nu o or ori p pai pe r s sa sai sau se si sub sus t te ti tot tu u ul un una v va voi vom vor
    """,
    "russian": """
        а без бы был в вам вас ваш во вон вот все всю вся всё вы г где да два две для до е его ее ей ему еще ещё ею её ж
        же за и из или им ими их к как кем ком кто ли м мне мог мож мои мой моя моё мы на над нам нас наш не нее ней нем
        нет нею неё ни них но ну нх о об оба он она они оно от по под пор при про раз с сам сих со т та так там те тем
        тех то том тот тою три ту тут ты у уж уже чем что эта эти это эту я
    """,
    "spanish": """
        a ahí al así aun aún con da dan dar de del dio dos e el en era es esa ese eso ex fue fui ha han has hay haz he
        hoy ir la las le les lo los me mi mio mis muy más mí mía mío na ni no nos o os pa par por pro que qué se sea ser
        si sin so son soy su sus sí tal tan te ti tu tus tú un una uno va van ver voy y ya yo él
    """,
    "swedish": """
        att av bli de dem den det dig din dit du där då ej en er era ert ett fem få får för gå går gör ha han har hit
        hon hur här i in ja jag ju kan kom man med men mer mig min mot ned nej ner ni nio nog nu när och om oss på sig
        sin sju ska som så tio tre två upp ur ut ute vad var vem vi vid vår än är åt
    """,
    "turkish": """
        ama ben beþ bin bir biz bu da de en hem hep her hiç iki ile ise kez ki kim mu mü mý ne on ona onu sen siz tüm ve
        ya çok üç þey þu
    """,
}

# On Python 3.10 our first release drew on an older version of that package. These are the CRC-32s of the lists that
# came out differently there, as words joined by spaces.
OLDER_DIGESTS = {
    "catalan": 0x32F5DD20,
    "czech": 0x9798A598,
    "dutch": 0x40CAA096,
    "finnish": 0x168745B4,
    "french": 0xA10681E7,
    "german": 0xECBED808,
    "greek": 0x00000000,
    "hindi": 0x707FE25F,
    "hungarian": 0x81B7200A,
    "italian": 0xB520C96B,
    "persian": 0x00000000,
    "polish": 0x36DE0269,
    "portuguese": 0x267C5262,
    "spanish": 0xDFB50927,
    "swedish": 0xA5FA43B5,
}
